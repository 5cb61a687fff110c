#include "app/gui/shapes/builder/builder_panel.h"

#include <utility>

#include "app/gui/shapes/panels/parts.h"
#include "app/gui/shell/entry_point_picker.h"
#include "app/gui/ui/keyboard.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

using builder::kNoRow;
using builder::ListedLayer;

size_t first_line_of(const script::Node& node) { return static_cast<size_t>(std::max(node.span.line, 1) - 1); }

// Those that call it and make it. A printed module has no syntax of its own, but its layers know their lines.
std::vector<size_t> lines_of_row(const builder::TypedNetwork& network, const ListedLayer& row) {
  if (row.is_input())
    return network.read.example != nullptr ? std::vector{first_line_of(*network.read.example)} : std::vector<size_t>();
  std::vector<size_t> lines;
  if (row.node != nullptr) lines.push_back(first_line_of(*row.node));
  const int32_t called = network.read.model->layers[row.first_layer].source.line;
  if (lines.empty() && row.first_layer == row.last_layer && called > 0) lines.push_back(called - 1);
  if (row.call != nullptr) lines.push_back(first_line_of(*row.call));
  return lines;
}

LineNotes notes_on_lines(const Document& document, int chosen) {
  LineNotes notes;
  const builder::TypedNetwork* network = document.draft->network.get();
  if (network == nullptr || !document.draft->mistake.empty()) return notes;
  for (const ListedLayer& row : network->rows) {
    const std::vector<size_t> lines = lines_of_row(*network, row);
    if (lines.empty() || row.is_input() || row.output == kNoValue || document.snapshot->is_unreached(row.output))
      continue;
    // A line in a loop has many shapes.
    if (row.node != nullptr || network->read.constructions.empty())
      notes[lines[0]].shape = replace_all(shape_text(document.inference().tensor(row.output)), " ", "");
  }
  for (const Diagnostic& problem : document.inference().diagnostics) {
    const int32_t line = problem.layer == kNoLayer ? 0 : document.model().layers[problem.layer].source.line;
    if (problem.severity == Severity::kError && line > 0)
      notes[line - 1].error = printable(document.snapshot->names->message_of(problem));
  }
  for (const script::Node* invalid : network->read.tree->invalid)
    notes[first_line_of(*invalid)].error = printable(invalid->text);
  if (chosen == kNoRow) return notes;
  for (const size_t line : lines_of_row(*network, network->rows[chosen])) notes[line].is_lit = true;
  return notes;
}

// The innermost whose syntax holds the byte, else the last on its line.
int row_at_place(const builder::TypedNetwork& network, size_t place) {
  const auto line = static_cast<size_t>(ranges::count(std::string_view(network.text).substr(0, place), '\n'));
  int found = kNoRow;
  size_t least = SIZE_MAX;
  for (int index = 0; index < std::ssize(network.rows); ++index) {
    const ListedLayer& row = network.rows[index];
    if (ranges::count(lines_of_row(network, row), line) == 0) continue;
    if (least == SIZE_MAX) found = index;
    for (const script::Node* node : {row.node, row.call}) {
      if (node == nullptr || place < node->span.begin || place > node->span.end ||
          node->span.end - node->span.begin >= least)
        continue;
      least = node->span.end - node->span.begin;
      found = index;
    }
  }
  return found;
}

}  // namespace

bool shows_builder(const Document& document) {
  return document.draft && (document.draft->is_shown || !document.draft->mistake.empty());
}

void BuilderPanel::draw_turns() {
  const ui::Choice turns[] = {{"Layers", "The list of layers"}, {"Text", "The same network as Python"}};
  ui::segmented("Show", turns, turn_);
}

void BuilderPanel::draw_list(ui::ScreenRect place, const DocumentContext& context, bool takes_turns) {
  const Document& document = context.document;
  {
    const ui::Panel bar("Layers bar", ui::cut(place, ui::Side::kTop, ui::toolbar_height()), ui::PanelKind::kBar);
    takes_turns ? draw_turns() : ui::label("Layers", {.font = ui::Font::kBold});
    const Costs& costs = document.snapshot->costs;
    if (costs.total.parameters.is_constant() && costs.uncounted.empty() && document.snapshot->error_count == 0 &&
        document.draft->mistake.empty()) {
      const std::string total = count_text(costs.total.parameters) + " parameters";
      ui::same_line_right(ui::text_width(total) + 1);
      ui::label(total);
    }
  }
  if (document.model().entry_points.offers_choice()) {
    const ui::Panel panel("Networks", ui::cut(place, ui::Side::kTop, ui::px(84)));
    draw_entry_point_picker(context.host, document.source, document.model());
  }
  list_.draw(place, context);
}

void BuilderPanel::draw_text(ui::ScreenRect place, const DocumentContext& context, bool takes_turns) {
  const Document& document = context.document;
  const Draft& draft = *document.draft;
  {
    const ui::Panel bar("Text bar", ui::cut(place, ui::Side::kTop, ui::toolbar_height()), ui::PanelKind::kBar);
    const float buttons = ImGui::GetFrameHeight() + ui::px(4) + ui::button_width("Save", ui::Icon::kSave);
    if (takes_turns) {
      draw_turns();
    } else {
      ImGui::Dummy({ui::resolved_width(ui::kFill) - buttons - ui::px(10), ImGui::GetFrameHeight()});
      ui::ScreenRect title = ui::last_item();
      title.min.x += ui::draw_text(title, document.title, {.font = ui::Font::kBold}) + ui::px(8);
      if (draft.is_unsaved()) ui::draw_text(title, "not saved", ui::muted());
    }
    ui::same_line_right(buttons);
    if (ui::icon_button(ui::Icon::kContentCopy, "Copy the text", "Copy all of it, for a script or a notebook"))
      context.host.copy(*draft.text, "the text");
    ImGui::SameLine(0, ui::px(4));
    if (ui::button("Save", ui::own_keys("Write the text to a .py file (Ctrl+Shift+S)"),
                   {ui::Icon::kSave, draft.is_unsaved() ? ui::Emphasis::kPrimary : ui::Emphasis::kNormal}))
      context.commands.emplace_back(SaveText{});
  }
  ui::fill_rect(place, ui::colors().canvas);
  if (!draft.mistake.empty()) {
    const std::string text =
        printable(draft.mistake) + (draft.network ? "\nThe picture is of the last text that had a network." : "");
    const float height = ui::paragraph_height(text, place.width() - ui::px(76)) + ui::px(50);
    const ui::Panel panel("Mistake", ui::cut(place, ui::Side::kBottom, std::min(height, place.height() / 2)),
                          ui::PanelKind::kPage);
    ui::notice(ui::Tone::kError, text);
  }
  if (const std::tuple now(document.snapshot, list_.chosen(), draft.mistake.empty()); std::exchange(noted_, now) != now)
    notes_ = notes_on_lines(document, list_.chosen());
  const std::optional<size_t> caret = editor_.draw(place, draft.text, notes_, context.commands);
  if (!caret || !draft.network || draft.network->text != *draft.text) return;
  if (const int row = row_at_place(*draft.network, *caret); row != kNoRow && row != list_.chosen())
    list_.choose(context, row);
}

void BuilderPanel::draw(ui::ScreenRect& area, const DocumentContext& context) {
  const Draft& draft = *context.document.draft;
  if (list_.follow(context) && list_.chosen() != kNoRow) {
    const std::vector<size_t> lines = lines_of_row(*draft.network, draft.network->rows[list_.chosen()]);
    if (!lines.empty()) editor_.reveal(lines.front());
  }
  if (!draft.mistake.empty()) turn_ = 1;
  if (area.width() < ui::px(1100)) {
    const ui::ScreenRect place = context.host.split(area, ui::Side::kLeft, "builder.narrow", 330);
    turn_ == 0 ? draw_list(place, context, true) : draw_text(place, context, true);
  } else {
    draw_list(context.host.split(area, ui::Side::kLeft, "builder.list", 300), context, false);
    draw_text(context.host.split(area, ui::Side::kLeft, "builder.text", 410), context, false);
  }
  if (draft.network) return;
  const ui::Panel panel("No network", area, ui::PanelKind::kPage);
  ui::empty_state(ui::Icon::kAccountTree, "No network yet", "It appears here as soon as the text has one.");
}

void draw_builder_button(const DocumentContext& context) {
  if (!context.document.draft) return;
  const bool is_shown = shows_builder(context.document);
  if (ui::icon_button(ui::Icon::kCode, "Builder",
                      is_shown ? "Show the inputs and the inspector in place of the builder (E)"
                               : "Show the layers and the text, to change them (E)",
                      is_shown))
    context.commands.emplace_back(ShowBuilder{!is_shown});
  ImGui::SameLine(0, ui::px(4));
}

void draw_builder_file_items(const Document& document, Commands& commands) {
  if (!document.draft) return;
  ui::menu_separator();
  if (ui::menu_item("Save network", "Write its text to a .py file", {.icon = ui::Icon::kSave, .note = "Ctrl+Shift+S"}))
    commands.emplace_back(SaveText{});
  if (ui::menu_item("Save network as…", "Write its text to another file"))
    commands.emplace_back(SaveText{.asks_for_name = true});
}

void handle_builder_keys(const Document& document, Commands& commands) {
  if (!document.draft) return;
  if (ui::shortcut(GLFW_KEY_E)) commands.emplace_back(ShowBuilder{!shows_builder(document)});
  if (ui::shortcut(GLFW_KEY_S, ui::kCtrl | ui::kShift)) commands.emplace_back(SaveText{});
}

Source unnamed_network(const Host& host, std::string text) {
  std::string name = "network.py";
  for (int number = 2; ranges::count(host.open_models, name, &Source::path) > 0; ++number)
    name = fmt::format("network{}.py", number);
  return source_of_text(std::move(name), std::make_shared<const std::string>(std::move(text)));
}

void paste_network(Host& host) {
  const char* text = ImGui::GetClipboardText();
  if (text == nullptr || trimmed(text).empty())
    return host.send(ShowMessage{"The clipboard holds no text", ui::Tone::kWarning});
  host.send(OpenModel{unnamed_network(host, text)});
}

}  // namespace shapescope::gui::shapes
