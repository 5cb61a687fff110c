#include <algorithm>

#include "app/gui/shapes/builder/builder_panel.h"
#include "app/gui/shapes/panels/parts.h"
#include "app/gui/ui/keyboard.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

void draw_history_buttons(const DocumentContext& context) {
  const Document& document = context.document;
  const auto offer = [&](ui::Icon icon, std::string_view name, std::string_view tip, bool possible, Command command) {
    const ui::Disabled disabled(!possible);
    if (ui::icon_button(icon, name, tip)) context.commands.push_back(std::move(command));
  };
  ImGui::SameLine();
  offer(ui::Icon::kUndo, "Undo", ui::own_keys("Undo the last change (Ctrl+Z)"), document.can_undo, Undo{});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kRedo, "Redo", ui::own_keys("Redo (Ctrl+Y)"), document.can_redo, Redo{});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kRestartAlt, "Reset", "Back to the sizes and parameters of the file", document.scenario != Scenario{},
        SetScenario{});
}

std::string hit_count_text(const Document& document) {
  const std::vector<Selection>& found = document.hits->found;
  const auto current = ranges::find(found, document.selection);
  if (current != found.end()) return fmt::format("{} of {}", current - found.begin() + 1, found.size());
  return found.empty() ? "No hits" : counted(std::ssize(found), "hit");
}

void draw_search(const DocumentContext& context) {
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
  if (ui::text_field(
          "Search", text,
          ui::own_keys(
              "Find layers by name, module, operator or shape: conv1, self_attn, Relu, 1x64x31x31, 31 (Ctrl+F)"),
          {.width = width,
           .hint = width < ui::px(180) ? "Search" : "Name, operator, shape",
           .icon = ui::Icon::kSearch,
           .take_focus = focus})) {
    context.commands.emplace_back(Search{text});
  }
  // Enter leaves the field, so that the arrow keys walk on from the hit.
  if (ui::field_entered() || (document.hits && ui::shortcut(GLFW_KEY_ENTER))) context.commands.emplace_back(GoToHit{1});
}

}  // namespace

void draw_toolbar(const ui::ScreenRect& place, const DocumentContext& context, View& view) {
  const ui::Panel panel("Toolbar", place, ui::PanelKind::kBar);
  const bool roomy = place.width() > ui::px(700);
  const auto icon = [&](ui::Icon wanted) { return roomy ? wanted : ui::Icon::kNone; };
  const ui::Choice views[] = {
      {"Graph", "The layers and the tensors between them (G)", icon(ui::Icon::kAccountTree)},
      {"Table", "A row for each layer, to sort and to copy (T)", icon(ui::Icon::kTableRows)},
      {"Blocks", "Each tensor as a box of its height, width and channels (B)", icon(ui::Icon::kViewInAr)},
      {"Layer", "The selected layer at work, with numbers (L)", icon(ui::Icon::kGridOn)}};
  draw_builder_button(context);
  if (int chosen = static_cast<int>(view); ui::segmented("View", views, chosen)) view = static_cast<View>(chosen);
  if (place.width() > ui::px(450)) draw_history_buttons(context);
  draw_search(context);
}

}  // namespace shapescope::gui::shapes
