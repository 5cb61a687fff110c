#include "app/gui/shapes/canvas/tools.h"

#include <fmt/core.h>

#include "app/gui/shapes/canvas/card.h"
#include "app/gui/shapes/canvas/spots.h"

namespace shapescope::gui::shapes {
namespace {

using ui::Icon;

bool tool(Icon icon, std::string_view name, std::string_view tip, bool enabled = true, bool on = false) {
  const ui::Disabled disabled(!enabled);
  const bool pressed = ui::icon_button(icon, name, tip, on);
  ImGui::SameLine(0, 0);
  return pressed;
}

float divider_width() { return ui::px(9); }

void divider() {
  ImGui::Dummy({divider_width(), ImGui::GetFrameHeight()});
  const ui::Rect room = ui::last_item();
  ui::fill_rect(ui::Rect::at({room.min.x + ui::px(4), room.min.y + ui::px(5)}, {1, room.height() - ui::px(10)}), ui::colors().outline);
  ImGui::SameLine(0, 0);
}

float zoom_figure_width() { return ui::px(44); }

void draw_zoom_tools(const Controller& control) {
  if (tool(Icon::kRemove, "Zoom out", "Zoom out (-, or Ctrl+wheel)")) control.zoom_by(1 / Controller::kZoomStep);
  if (ui::hit_area("Actual size", {zoom_figure_width(), ImGui::GetFrameHeight()}, "Zoom to 100% (0)")) control.zoom_to(1);
  ui::draw_text(ui::last_item(), fmt::format("{:.0f}%", 100 * control.stage.camera.goal_zoom()),
                {ImGui::IsItemHovered() ? ui::colors().text : ui::colors().muted, ui::Font::kSmall, ui::Align::kCenter});
  ImGui::SameLine(0, 0);
  if (tool(Icon::kAdd, "Zoom in", "Zoom in (+, or Ctrl+wheel)")) control.zoom_by(Controller::kZoomStep);
  if (tool(Icon::kFitScreen, "Fit", "Fit the whole model (F)")) control.stage.camera.fit();
}

void draw_folding_tools(const Controller& control) {
  const drawing::Outline& outline = control.document.outline();
  if (tool(Icon::kUnfoldLess, "Fold all", "Fold every block (Shift+O)", outline.has_blocks)) control.open_all(false);
  if (tool(Icon::kUnfoldMore, "Open all", "Open every block (O)", outline.has_blocks)) control.open_all(true);
  const bool shown = control.document.folding->show_tucked;
  const bool possible = outline.tucked_count > 0 && control.stage.scene().request.view == drawing::View::kGraph;
  const std::string tip = fmt::format("{} shape arithmetic and constants: {} here (A)", shown ? "Tuck away" : "Show", outline.tucked_count);
  if (tool(Icon::kFunctions, "Shape arithmetic", tip, possible, shown)) control.toggle_tucked();
}

}  // namespace

void draw_canvas_tools(const Controller& control, const ui::Rect& canvas, bool& show_minimap,
                       const std::function<void()>& draw_export_items) {
  constexpr int kButtons = 10;
  const float padding = ui::px(3);
  const ImVec2 size(kButtons * ImGui::GetFrameHeight() + 3 * divider_width() + zoom_figure_width() + 2 * padding,
                    ImGui::GetFrameHeight() + 2 * padding);
  const Card card("Tools", ui::Rect::at({canvas.min.x + card_gap(), canvas.max.y - card_gap() - size.y}, size));
  ImGui::SetCursorPos({padding, padding});
  if (tool(Icon::kArrowBack, "Back", "Back to the selection before (Alt+Left)", control.history.can_go(-1))) control.go(-1);
  if (tool(Icon::kArrowForward, "Forward", "Forward again (Alt+Right)", control.history.can_go(1))) control.go(1);
  divider();
  draw_zoom_tools(control);
  divider();
  draw_folding_tools(control);
  divider();
  if (tool(Icon::kMap, "Show minimap", "Show or hide the minimap", true, show_minimap)) show_minimap = !show_minimap;
  const bool pressed = tool(Icon::kFileDownload, "Export picture", "Save this view as SVG or PNG");
  if (const ui::Menu menu("Export picture", pressed, ui::last_item()); menu) draw_export_items();
}

void draw_breadcrumbs(const Controller& control, const ui::Rect& canvas) {
  constexpr size_t kMostCrumbs = 3;
  const drawing::Scene& scene = control.stage.scene();
  if (scene.request.view != drawing::View::kGraph) return;
  const drawing::Rect visible = control.stage.camera.visible();
  std::vector<drawing::Subject> blocks;
  for (const int node : scene.place_index.touching({visible.center().x, visible.y, 0, 0})) {
    if (scene.flow.nodes[node].kind == drawing::FlowNode::Kind::kFrame) blocks.push_back(scene.flow.nodes[node].subject);
  }
  if (blocks.empty()) return;
  if (blocks.size() > kMostCrumbs) blocks.erase(blocks.begin(), blocks.end() - kMostCrumbs);

  const auto width_of = [&](drawing::Subject block) {
    return std::min(ui::text_width(name_of(control.stage, block), ui::Font::kSmall), canvas.width() / 4) + 1;
  };
  const float gap = ui::px(18);
  ImVec2 size(0, ui::px(24));
  for (const drawing::Subject block : blocks) size.x += width_of(block) + gap;
  const Card card("Breadcrumbs", ui::Rect::at({canvas.min.x + card_gap(), canvas.min.y + card_gap()}, size));
  ImGui::SetCursorPosX(gap / 2);
  for (const drawing::Subject& block : blocks) {
    const ui::ScopedId id(block.entry);
    const std::string name = name_of(control.stage, block);
    if (ui::hit_area(name, {width_of(block), size.y}, "Go to the top of this block")) control.select(block, true);
    const ui::Rect crumb = ui::last_item();
    ui::draw_text(crumb, name, {ImGui::IsItemHovered() ? ui::colors().accent : ui::colors().muted, ui::Font::kSmall});
    if (&block != &blocks.back()) ui::draw_icon({crumb.max.x + gap / 2, crumb.center().y}, Icon::kChevronRight, ui::colors().faint, 14);
    ImGui::SameLine(0, gap);
  }
}

}  // namespace shapescope::gui::shapes
