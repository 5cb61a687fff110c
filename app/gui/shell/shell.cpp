#include "app/gui/shell/shell.h"

#include <algorithm>
#include <utility>

#include "app/gui/shell/help.h"
#include "app/gui/shell/plot_view.h"
#include "app/gui/shell/start_page.h"
#include "app/gui/ui/ui.h"
#include "core/image/image_file.h"
#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui {

Shell::Shell(Host& host, const flags::Arguments& arguments) : host_(host), descriptions_(all_tabs()) {
  for (const TabDescription& description : descriptions_) tabs_.push_back(description.create(host, arguments));
  const auto is_about_looks = [](const auto& option) {
    return is_one_of(option.first, {"screenshot", "theme", "ui-scale", "window-size", "probe"});
  };
  shows_start_page_ = arguments.operands.empty() && ranges::all_of(arguments.options, is_about_looks);
  host.presenting = arguments.has("present");
  if (arguments.has("lesson")) {
    const int number = flags::count_option(arguments, "lesson", 1, static_cast<int>(shipped_lessons().size()));
    course_.open(shipped_lessons()[number - 1]);
  }
}

int Shell::tab_named(const std::string& name) const {
  const auto named =
      ranges::find(descriptions_, lower_case(name), [](const TabDescription& d) { return lower_case(d.name); });
  if (named == descriptions_.end()) fail("there is no tab '{}'", printable(name));
  return static_cast<int>(named - descriptions_.begin());
}

void Shell::show_tab(int index) {
  front_ = index;
  shows_start_page_ = false;
}

std::string Shell::front_tab() const { return lower_case(descriptions_[front_].name); }

std::map<std::string, TabState> Shell::tab_states() const {
  std::map<std::string, TabState> states;
  for (size_t index = 0; index < tabs_.size(); ++index)
    states[lower_case(descriptions_[index].name)] = tabs_[index]->state();
  return states;
}

void Shell::restore_tab(const std::string& name, const TabState& state) {
  show_tab(tab_named(name));
  if (!state.empty()) tabs_[front_]->restore(state);
}

std::string Shell::unsaved_work() const {
  std::string unsaved = course_.has_unsaved_steps() ? "The steps of this lesson are not saved. " : "";
  for (const auto& tab : tabs_) unsaved += tab->unsaved_work();
  return unsaved;
}

void Shell::quit() {
  const auto leave = [this] {
    quitting_ = true;
    if (saving_.busy()) toasts_.add({"The window closes once everything is saved.", ui::Tone::kWarning});
  };
  const std::string unsaved = unsaved_work();
  unsaved.empty() ? leave() : host_.send(Confirm{unsaved, "Quit without saving", leave});
}

void Shell::update() {
  for (std::string& message : Worker::deliver_all()) host_.send(ShowMessage{std::move(message)});
  course_.update();
  for (auto requests = host_.take_requests(); !requests.empty(); requests = host_.take_requests()) {
    for (const Request& request : requests) {
      try {
        apply(request);
      } catch (const Error& error) {
        host_.send(ShowMessage{error.what()});
      }
    }
  }
}

void Shell::apply(const Request& request) {
  std::visit(Overloaded{
                 [&](const OpenFiles& open) { open_files(open); },
                 [&](const Browse&) {
                   choose_paths({PathQuestion::Kind::kFiles, "Open a model, an image or a lesson"},
                                [this](const auto& paths) { host_.send(OpenFiles{paths}); });
                 },
                 [&](const ChooseFile& choose) {
                   choose_paths({PathQuestion::Kind::kFile, choose.title},
                                [chosen = choose.chosen](const auto& paths) { chosen(paths.front()); });
                 },
                 [&](const SaveFile& file) { save(file); },
                 [&](const SaveFolder& folder) { save(folder); },
                 [&](const RememberFile& file) {
                   // A page cannot open a file again by its name.
                   if (!kInBrowser && !file.source.is_in_memory()) host_.settings.remember(file.source.path);
                 },
                 [&](const ShowMessage& message) {
                   if (message.tone == ui::Tone::kError && !first_error_) first_error_ = message.text;
                   toasts_.add(message);
                 },
                 [&](const ShowTab& tab) { show_tab(tab_named(tab.name)); },
                 [&](const ShowHelp&) { help_shown_ = true; },
                 [&](const ShowStartPage&) { shows_start_page_ = true; },
                 [&](const Confirm& question) { question_ = question; },
                 [&](const Quit&) { quit(); },
                 [&](const auto&) {
                   for (int index = 0; index < std::ssize(tabs_); ++index) {
                     if (tabs_[index]->receive(request)) show_tab(index);
                   }
                 },
             },
             request);
}

void Shell::open_files(const OpenFiles& files) {
  const bool is_dropped_alone = files.dropped_at_x && files.paths.size() == 1;
  if (is_dropped_alone && !shows_start_page_ && is_image_file(files.paths[0]) &&
      tabs_[front_]->receive(DropImage{{files.paths[0]}}))
    return;
  std::vector<Source> models;
  for (const std::string& path : files.paths) {
    if (is_lesson_file(path)) {
      course_.open_file(path);
    } else if (is_image_file(path)) {
      host_.send(OpenImage{{path}});
    } else if (!files.dropped_at_x || shows_start_page_ || !tabs_[front_]->receive(DropFile{path})) {
      models.push_back({path});
    }
  }
  for (const Source& model : models)
    host_.send(OpenModel{model, models.size() == 1 ? files.dropped_at_x : std::nullopt, models.size() == 2});
  if (models.size() == 2) host_.send(CompareModels{models[0], models[1]});
}

void Shell::draw() {
  ui::ScreenRect area{{0, 0}, ImGui::GetIO().DisplaySize};
  ImGui::SetNextWindowPos(area.min);
  ImGui::SetNextWindowSize(area.max);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::Begin("shapescope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();

  forget_unused_plots();
  toasts_.draw(std::exchange(host_.messages_floor, area.max.y));
  handle_keys();
  if (!palette_ && chosen_command_) std::exchange(chosen_command_, {})();
  if (!host_.presenting) draw_menu_bar(ui::cut(area, ui::Side::kTop, ui::toolbar_height()));
  if (shows_start_page_) {
    draw_start_page(area, host_, course_);
  } else {
    course_.draw_bar(area);
    const ui::ScopedId id(front_);
    tabs_[front_]->draw(area);
  }
  if (ui::shortcut(GLFW_KEY_ESCAPE)) shows_start_page_ = false;
  draw_dialogs();
  ImGui::End();
}

bool Shell::draw_question() {
  const ui::Dialog dialog("Are you sure?", {460, 170});
  ui::paragraph(question_->warning);
  ImGui::SetCursorScreenPos({ui::free_area().min.x, ui::free_area().max.y - ImGui::GetFrameHeight()});
  const bool cancelled =
      ui::button("Cancel", "Keep everything (Esc)", {.emphasis = ui::Emphasis::kPrimary}) || dialog.dismissed();
  ImGui::SameLine();
  const bool confirmed = ui::button(question_->button, "This cannot be undone");
  if (confirmed) question_->confirmed();
  if (cancelled || confirmed) ui::Dialog::close();
  return !cancelled && !confirmed;
}

void Shell::draw_dialogs() {
  if (dialog_) {
    if (dialog_->draw()) return;
    last_folder_ = dialog_->folder();
    dialog_.reset();
  } else if (question_) {
    if (!draw_question()) question_.reset();
  } else if (palette_) {
    if (!palette_->draw(chosen_command_)) palette_.reset();
  } else if (!course_.draw_dialog() && help_shown_) {
    help_shown_ = draw_help(descriptions_);
  }
}

}  // namespace shapescope::gui
