#include <algorithm>
#include <array>
#include <cmath>

#include "app/flags/model_arguments.h"
#include "app/gui/shapes/canvas/keys.h"
#include "app/gui/shapes/model_view.h"
#include "app/gui/shell/samples.h"
#include "app/gui/ui/ui.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

constexpr std::array<std::string_view, 4> kViewNames{"graph", "table", "blocks", "layer"};

class ShapesTab : public Tab {
 public:
  ShapesTab(Host& host, const flags::Arguments& arguments) : host_(host), flags_(arguments) {
    if (const auto layout = arguments.value("layout")) find_layout(*layout);
    take_view(arguments);
    if (arguments.operands.empty() && !arguments.has("sample")) {
      open(find_sample(kFirstSample).sources.front());
      welcome_ = front_;
    }
  }

  bool receive(const Request& request) override {
    if (const auto* model = std::get_if<OpenModel>(&request)) {
      open(model->source, model->is_compared);
    } else if (std::holds_alternative<NewNetwork>(request)) {
      open(shapes::unnamed_network(host_, std::string(builder::blank_network())));
    } else if (const auto* layer = std::get_if<ShowLayer>(&request)) {
      open(layer->source);
      front_->session().show_layer(*layer);
    } else if (const auto* dropped = std::get_if<DropImage>(&request);
               dropped != nullptr && front_ != nullptr && front_->session().ready()) {
      front_->drop(dropped->source);
    } else if (const auto* feed = std::get_if<FeedModel>(&request)) {
      open(feed->model);
      if (front_->session().ready()) front_->session().feed_file(feed->input, feed->file);
    } else {
      return false;
    }
    return true;
  }

  void draw(ui::ScreenRect area) override {
    close_finished();
    if (models_.size() > 1 && !host_.presenting) draw_model_strip(ui::cut(area, ui::Side::kTop, ui::toolbar_height()));
    if (ui::shortcut(GLFW_KEY_V, ui::kCtrl)) shapes::paste_network(host_);
    if (front_ == nullptr) return draw_empty_page(area);
    const ui::ScopedId id(front_->session().document().source.path);
    if (front_->session().ready()) {
      shapes::View view = shown_view();
      front_->draw(area, view);
      kept_view() = static_cast<float>(view);
    } else {
      draw_loading(area);
    }
    if (ui::shortcut(GLFW_KEY_W, ui::kCtrl)) ask_to_close(front_);
    if (ui::shortcut(GLFW_KEY_TAB, ui::kCtrl)) front_ = models_[(place_of(front_) + 1) % models_.size()].get();
  }

  void extend_menu(MenuName menu) override {
    if (menu == MenuName::kView) shapes::draw_view_items(host_);
    if (menu == MenuName::kFile &&
        ui::menu_item("Paste network", "Open the PyTorch or Keras code that is on the clipboard",
                      {.icon = ui::Icon::kCode, .note = "Ctrl+V"}))
      shapes::paste_network(host_);
    if (menu != MenuName::kFile || front_ == nullptr || !front_->session().ready()) return;
    front_->draw_file_items();
    if (ui::menu_item("Close model", "Other open models stay open", {.icon = ui::Icon::kClose, .note = "Ctrl+W"}))
      ask_to_close(front_);
  }

  std::string unsaved_work() const override {
    std::string sentences;
    for (const auto& model : models_) sentences += unsaved_work_of(*model);
    return sentences;
  }

  TabState state() const override {
    TabState documents;
    for (const auto& model : models_) {
      if (model.get() != front_ && !model->session().failed()) documents.push_back(model->state(shown_view()));
    }
    if (front_ == nullptr) return documents;
    DocumentState& front = documents.emplace_back(front_->state(shown_view()));
    front.add("view", std::string(kViewNames.at(static_cast<size_t>(shown_view()))));
    front.add("direction", shapes::Canvas::kept_direction(host_) == 0 ? "down" : "right");
    return documents;
  }

  void restore(const TabState& state) override {
    if (welcome_ != nullptr && !welcome_->session().document().can_undo) {
      close(welcome_);
      close_finished();
    }
    for (const DocumentState& document : state) {
      if (document.sources.empty()) fail("a step of the Shapes tab needs a model");
      const size_t before = models_.size();
      // The sizes come with the first reading, so that no picture is drawn without them.
      open(document.sources[0], false, document.bindings());
      front_->restore(document);
      if (!document.is_step || front_ == of_step_) continue;
      if (of_step_ != nullptr && unsaved_work_of(*of_step_).empty()) close(of_step_);
      of_step_ = models_.size() > before ? front_ : nullptr;
    }
    take_view(state.back().arguments);
  }

 private:
  float& kept_view() const { return host_.kept("shapes.view", 0); }
  shapes::View shown_view() const {
    return static_cast<shapes::View>(std::clamp(static_cast<int>(kept_view()), 0, int{kViewNames.size()} - 1));
  }

  void take_view(const flags::Arguments& arguments) {
    if (const auto name = arguments.value("view")) {
      const auto named = ranges::find(kViewNames, lower_case(*name));
      if (named == kViewNames.end()) fail("--view is graph, table, blocks or layer, not '{}'", *name);
      kept_view() = static_cast<float>(named - kViewNames.begin());
    }
    if (arguments.has("direction"))
      shapes::Canvas::kept_direction(host_) =
          static_cast<float>(read_choice(arguments, "direction", {"down", "right"}));
  }

  size_t place_of(const shapes::ModelView* model) const {
    return ranges::find(models_, model, &std::unique_ptr<shapes::ModelView>::get) - models_.begin();
  }

  void open(const Source& source, bool is_compared = false, const std::optional<flags::Arguments>& sizes = {}) {
    if (front_ != nullptr && front_->session().ready()) last_front_ = front_;
    for (const auto& model : models_) {
      const shapes::Document& document = model->session().document();
      // A file that is being edited is still that file.
      const bool is_its_file = document.draft && !source.is_in_memory() && same_source(document.draft->home, source);
      if (model->session().failed() || !(is_its_file || same_source(document.source, source))) continue;
      front_ = model.get();
      if (front_ == welcome_) welcome_ = nullptr;
      return;
    }
    // What is opened before the first frame was named on the command line.
    shapes::StartFlags flags{sizes.value_or(ImGui::GetFrameCount() == 0 ? flags_ : flags::Arguments{}), is_compared};
    front_ = models_.emplace_back(std::make_unique<shapes::ModelView>(host_, source, std::move(flags))).get();
  }

  static std::string unsaved_work_of(shapes::ModelView& model) {
    const shapes::Document& document = model.session().document();
    return document.draft && document.draft->is_unsaved()
               ? fmt::format("The changes to {} are not saved. ", document.title)
               : "";
  }

  void ask_to_close(shapes::ModelView* model) {
    const std::string unsaved = unsaved_work_of(*model);
    unsaved.empty() ? close(model)
                    : host_.send(Confirm{unsaved, "Close without saving", [this, model] { close(model); }});
  }

  void close(shapes::ModelView* model) {
    closing_ = model;
    ui::animate();
  }

  // Between drawings, since closing destroys what the panels read.
  void close_finished() {
    if (welcome_ != nullptr && welcome_->session().document().can_undo) welcome_ = nullptr;
    // The sample that nobody asked for or touched makes way for the first model that was asked for.
    const bool replaced = welcome_ != nullptr && front_ != welcome_ && front_ != nullptr && front_->session().ready();
    for (size_t place = models_.size(); place-- > 0;) {
      shapes::ModelView* model = models_[place].get();
      if (model != closing_ && !model->session().failed() && !(replaced && model == welcome_)) continue;
      models_.erase(models_.begin() + static_cast<ptrdiff_t>(place));
      for (shapes::ModelView** known : {&welcome_, &of_step_, &last_front_, &front_, &closing_}) {
        if (*known == model) *known = nullptr;
      }
    }
    if (front_ == nullptr && !models_.empty()) front_ = last_front_ != nullptr ? last_front_ : models_.back().get();
    host_.open_models.clear();
    for (const auto& model : models_) host_.open_models.push_back(model->session().document().source);
  }

  // The one that was opened first is taken for the original.
  void compare_with(size_t other) {
    const size_t own = place_of(front_);
    host_.send(CompareModels{host_.open_models[std::min(own, other)], host_.open_models[std::max(own, other)]});
  }

  void draw_compare_button(float width) {
    ui::same_line_right(width);
    const bool pressed = ui::button("Compare", "Find the first layer at which this model and another differ",
                                    {ui::Icon::kCompareArrows});
    if (pressed && models_.size() == 2) return compare_with(1 - place_of(front_));
    const ui::Menu menu("Compare", pressed, ui::last_item());
    for (size_t other = 0; menu && other < models_.size(); ++other) {
      const shapes::Document& document = models_[other]->session().document();
      const ui::ScopedId id(static_cast<int64_t>(other));
      if (other != place_of(front_) && ui::menu_item("With " + document.title, printable(document.source.path)))
        compare_with(other);
    }
  }

  void draw_model_strip(const ui::ScreenRect& place) {
    const ui::Panel panel("Models", place, ui::PanelKind::kBar);
    const float close_width = ImGui::GetFrameHeight();
    const float compare_width = ui::button_width("Compare", ui::Icon::kCompareArrows);
    const float room = ui::resolved_width(ui::kFill) - compare_width - ui::px(8);
    const float widest = std::min(ui::px(260), room / static_cast<float>(models_.size()) - ui::px(6));
    for (const auto& model : models_) {
      const shapes::Document& document = model->session().document();
      const ui::ScopedId id(static_cast<int64_t>(place_of(model.get())));
      const ImVec2 size(std::min(ui::text_width(document.title) + ui::px(12) + close_width, widest), close_width);
      const bool in_front = model.get() == front_;
      const ui::ScreenRect box = ui::ScreenRect::at(ImGui::GetCursorScreenPos(), size);
      ui::fill_rect(box, in_front ? ui::colors().raised : ui::colors().sunken, ui::px(6));
      if (in_front) ui::outline_rect(box, ui::colors().outline, ui::px(6));
      if (ui::hit_area(document.title, {size.x - close_width, size.y},
                       printable(document.source.path) + ui::own_keys("\nCtrl+Tab goes to the next model"))) {
        front_ = model.get();
      }
      ui::ScreenRect caption = ui::last_item();
      ui::cut(caption, ui::Side::kLeft, ui::px(10));
      ui::draw_text(caption, document.title, {.color = in_front ? ui::colors().accent : ui::colors().muted});
      ImGui::SameLine(0, 0);
      if (ui::icon_button(ui::Icon::kClose, "Close " + document.title, ui::own_keys("Close this model (Ctrl+W)")))
        ask_to_close(model.get());
      ImGui::SameLine(0, ui::px(6));
    }
    draw_compare_button(compare_width);
  }

  void draw_loading(const ui::ScreenRect& area) {
    const std::string progress = front_->session().progress();
    if (progress.empty()) return;
    const ui::Panel panel("Progress", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kAccountTree, front_->session().document().title, progress);
    ui::center_next(ImGui::GetFrameHeight() + ui::px(8) + ui::button_width("Cancel"));
    ui::spinner();
    ImGui::SameLine();
    if (ui::button("Cancel", "Stop reading (Esc)") || ui::shortcut(GLFW_KEY_ESCAPE)) close(front_);
  }

  void draw_empty_page(const ui::ScreenRect& area) {
    const ui::Panel panel("Start", area, ui::PanelKind::kPage);
    ui::empty_state(
        ui::Icon::kAccountTree, "No model is open",
        "Drop a model here, or a Python file with a network, or a file of weights. The Samples menu has some to try.");
    ui::center_next(ui::button_width("Open a model…", ui::Icon::kFolderOpen));
    if (ui::button("Open a model…", ui::own_keys("Choose a file (Ctrl+O)"),
                   {ui::Icon::kFolderOpen, ui::Emphasis::kPrimary}))
      host_.browse();
  }

  Host& host_;
  flags::Arguments flags_;
  std::vector<std::unique_ptr<shapes::ModelView>> models_;
  // Each is one of models_, or null.
  shapes::ModelView* front_ = nullptr;
  shapes::ModelView* last_front_ = nullptr;
  shapes::ModelView* welcome_ = nullptr;
  shapes::ModelView* of_step_ = nullptr;
  shapes::ModelView* closing_ = nullptr;
};

}  // namespace

TabDescription shapes_tab() {
  std::vector<KeyHelp> keys{{"G, T, B, L", "Show the graph, the table, the blocks or the layer"},
                            {"Space, arrows in Layer", "Play or pause; step from element to element"},
                            {"Comma, full stop in Layer", "Go to the layer before, or the next"},
                            {"[ and ]", "Hide or show the left panel, and the right one"},
                            {"Ctrl+F", "Search by name, module, operator or shape"},
                            {"F3, Shift+F3", "Go to the next hit, or the one before"},
                            {"Up, Down in a field", "Step to the next size that works, or to the next value"},
                            {"Ctrl+Z, Ctrl+Y", "Undo or redo a change of a size, a parameter or a text"},
                            {"Ctrl+V", "Open the clipboard's code as a network"},
                            {"E, Ctrl+Shift+S", "Hide or show a typed network's builder; save its text"},
                            {"Alt+Up, Alt+Down, Delete", "Move or delete the layer that is chosen in the builder"},
                            {"Esc", "End the trace, then the search, then the selection"},
                            {"Ctrl+Tab, Ctrl+W", "Go to the next open model; close this one"},
                            {"Ctrl+R", "Read the file again"},
                            {"Arrows in the table", "Move; fold and unfold"},
                            {"Ctrl+C in the table", "Copy the selected row"}};
  std::ranges::move(shapes::canvas_keys(), std::back_inserter(keys));
  return {.name = "Shapes",
          .tip = "How a model changes the shapes of its tensors",
          .icon = ui::Icon::kAccountTree,
          .keys = std::move(keys),
          .options = flags::with_binding_options({{"layout", "FORMAT", "Show stored shapes in this layout"},
                                                  {"view", "NAME", "graph, table, blocks or layer"},
                                                  {"direction", "WAY", "Where the graph runs: down or right"},
                                                  {"select", "LAYER", "Start with this layer or module selected"},
                                                  {"search", "TEXT", "Start with the hits of this search lit"},
                                                  {"feed", "NAME=FILE", "Run the model on this image or .npy array"}}),
          .create = [](Host& host, const flags::Arguments& arguments) {
            return std::make_unique<ShapesTab>(host, arguments);
          }};
}

}  // namespace shapescope::gui
