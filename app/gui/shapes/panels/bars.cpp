#include <algorithm>

#include "app/gui/shapes/panels/parts.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

void draw_history_buttons(const Context& context) {
  const Document& document = context.document;
  const auto offer = [&](ui::Icon icon, std::string_view name, std::string_view tip, bool possible, Command command) {
    const ui::Disabled disabled(!possible);
    if (ui::icon_button(icon, name, tip)) context.commands.push_back(std::move(command));
  };
  ImGui::SameLine();
  offer(ui::Icon::kUndo, "Undo", "Undo the last change of a size or a parameter (Ctrl+Z)", document.can_undo, Undo{});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kRedo, "Redo", "Redo (Ctrl+Y)", document.can_redo, Redo{});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kRestartAlt, "Reset", "Back to the sizes and parameters of the file", document.scenario != Scenario{},
        Suppose{});
}

std::string hit_count_text(const Document& document) {
  const std::vector<Selection>& found = document.hits->found;
  const auto current = std::ranges::find(found, document.selection);
  if (current != found.end()) return fmt::format("{} of {}", current - found.begin() + 1, found.size());
  return found.empty() ? "No hits" : counted(std::ssize(found), "hit");
}

void draw_search(const Context& context) {
  const Document& document = context.document;
  const std::string count = document.hits ? hit_count_text(document) : "";
  const float steppers = document.hits ? ui::text_width(count) + 2 * ImGui::GetFrameHeight() + ui::px(12) : 0;
  ImGui::SameLine();
  const float room = ui::resolved_width(ui::kFill);
  const float width = std::clamp(room - steppers, std::min(room, ui::px(90)), ui::px(210));
  const bool with_steppers = document.hits && width + steppers <= room;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + room - width - (with_steppers ? steppers : 0));
  if (with_steppers) {
    ui::label(count);
    ImGui::SameLine(0, ui::px(6));
    const ui::Disabled disabled(document.hits->found.empty());
    if (ui::icon_button(ui::Icon::kExpandLess, "Previous hit", "The hit before (Shift+F3)"))
      context.commands.emplace_back(GoToHit{-1});
    ImGui::SameLine(0, 0);
    if (ui::icon_button(ui::Icon::kExpandMore, "Next hit", "The next hit (Enter, F3)"))
      context.commands.emplace_back(GoToHit{1});
    ImGui::SameLine(0, ui::px(6));
  }

  std::string text = document.search;
  const bool focus = ui::shortcut(GLFW_KEY_F, ui::kCtrl);
  if (ui::text_field("Search", text, "Find layers by name, operator or shape: conv1, Relu, 1x64x31x31, 31 (Ctrl+F)",
                     {.width = width,
                      .hint = width < ui::px(180) ? "Search" : "Name, operator, shape",
                      .icon = ui::Icon::kSearch,
                      .take_focus = focus})) {
    context.commands.emplace_back(Search{text});
  }
  // Enter leaves the field, so that the arrow keys walk on from the hit.
  if (ui::field_entered() || (document.hits && ui::shortcut(GLFW_KEY_ENTER))) context.commands.emplace_back(GoToHit{1});
}

// A tinted strip with a sentence and a button to close it. Returns whether that was pressed.
bool draw_strip(ui::Rect& area, ui::Side side, std::string_view name, ui::Icon icon, const std::string& text,
                std::string_view close_tip) {
  const ImU32 color = icon == ui::Icon::kWarning ? ui::colors().warning : ui::colors().accent;
  const float text_room = area.width() - ui::px(84);
  const float whole_height = ui::paragraph_height(text, text_room) + ui::px(18);
  const bool whole = whole_height <= area.height() / 6;
  const float height = whole ? whole_height : ui::px(34);
  ui::Rect place = ui::cut(area, side, height + 1);
  ui::fill_rect(ui::cut(place, side == ui::Side::kTop ? ui::Side::kBottom : ui::Side::kTop, 1), ui::colors().border);
  ui::fill_rect(place, ui::with_alpha(color, 0.08F));
  ui::draw_icon({ui::cut(place, ui::Side::kLeft, ui::px(42)).center().x, place.min.y + ui::px(17)}, icon, color);
  const ui::Rect corner = ui::cut(place, ui::Side::kRight, ui::px(42));
  {
    const ui::Panel panel(name, place.inset(0, ui::px(8)), ui::PanelKind::kCanvas);
    whole ? ui::paragraph(text) : ui::text(text, {.keeps_start = true});
  }
  ImGui::SetCursorScreenPos({corner.min.x + ui::px(6), corner.min.y + ui::px(4)});
  return ui::icon_button(ui::Icon::kClose, fmt::format("Close {}", lower_case(name)), close_tip);
}

}  // namespace

void draw_toolbar(const ui::Rect& place, const Context& context, View& view) {
  const ui::Panel panel("Toolbar", place, ui::PanelKind::kBar);
  const bool roomy = place.width() > ui::px(640);
  const auto icon = [&](ui::Icon wanted) { return roomy ? wanted : ui::Icon::kNone; };
  const ui::Choice views[] = {
      {"Graph", "The layers and the tensors between them (G)", icon(ui::Icon::kAccountTree)},
      {"Table", "A row for each layer, to sort and to copy (T)", icon(ui::Icon::kTableRows)},
      {"Blocks", "Each tensor as a box of its height, width and channels (B)", icon(ui::Icon::kViewInAr)}};
  if (int chosen = static_cast<int>(view); ui::segmented("View", views, chosen)) view = static_cast<View>(chosen);
  if (place.width() > ui::px(400)) draw_history_buttons(context);
  draw_search(context);
}

void draw_advice(ui::Rect& area, const Context& context) {
  if (context.document.advice.empty()) return;
  if (draw_strip(area, ui::Side::kTop, "Notes",
                 context.document.source.is_sample() ? ui::Icon::kLightbulb : ui::Icon::kWarning,
                 context.document.advice, "Hide these notes")) {
    context.commands.emplace_back(DismissAdvice{});
  }
}

void draw_trace_bar(ui::Rect& area, const Context& context) {
  const Document& document = context.document;
  if (!document.traced || !document.lit || document.lit->is_error) return;
  const std::string text = fmt::format("Tracing axis {} of {} through {}", document.traced->axis,
                                       value_name(document.model(), document.traced->value),
                                       counted(std::ssize(document.lit->trace.layers), "layer"));
  // At the foot, so that the view above stays where it is.
  if (draw_strip(area, ui::Side::kBottom, "Trace", ui::Icon::kTimeline, text, "End the trace (Esc)"))
    context.commands.emplace_back(TraceAxis{});
}

}  // namespace shapescope::gui::shapes
