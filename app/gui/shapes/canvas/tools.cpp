#include "app/gui/shapes/canvas/tools.h"

#include <fmt/core.h>

#include <cmath>

#include "app/gui/shapes/canvas/card.h"
#include "app/gui/shapes/canvas/spots.h"
#include "app/gui/ui/keyboard.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

using ui::Icon;

// Tools in a column, beside the drawing; in a line below it where the canvas is too low for that.
class ToolStrip {
 public:
  explicit ToolStrip(const ui::ScreenRect& canvas)
      : upright_(length() + 2 * card_gap() + ui::px(30) < canvas.height()) {
    const float breadth = side() + 2 * padding();
    const ImVec2 size = upright_ ? ImVec2(breadth, length()) : ImVec2(length(), breadth);
    place_ = ui::ScreenRect::at({canvas.min.x + card_gap(), canvas.max.y - card_gap() - size.y}, size);
    rest_ = place_.inset(padding(), padding());
  }

  bool upright() const { return upright_; }
  const ui::ScreenRect& place() const { return place_; }

  bool tool(Icon icon, std::string_view name, std::string_view tip, bool enabled = true, bool on = false) {
    const ui::Disabled disabled(!enabled);
    const ui::ScreenRect cell = next(side());
    const float margin = std::floor((side() - ImGui::GetFrameHeight()) / 2);
    ImGui::SetCursorScreenPos(cell.inset(margin, margin).min);
    return ui::icon_button(icon, name, tip, on);
  }

  bool figure(const std::string& text, std::string_view name, std::string_view tip) {
    const ui::ScreenRect cell = next(side());
    ImGui::SetCursorScreenPos(cell.min);
    const bool pressed = ui::hit_area(name, cell.size(), tip);
    const ui::SizedFont font = ui::font_at(ui::px(11));
    ui::draw_text({cell.center().x - ui::text_width(text, font) / 2, cell.center().y - font.pixels / 2}, text,
                  ImGui::IsItemHovered() ? ui::colors().text : ui::colors().muted, font);
    return pressed;
  }

  void divider() {
    ui::fill_rect(upright_ ? next(1).inset(ui::px(4), 0) : next(1).inset(0, ui::px(4)), ui::colors().border);
  }

 private:
  static constexpr int kCells = 12;
  static constexpr int kDividers = 3;

  static float side() { return ImGui::GetFrameHeight() + ui::px(2); }
  static float padding() { return ui::px(2); }
  static float length() { return kCells * side() + kDividers + 2 * padding(); }
  ui::ScreenRect next(float length) { return ui::cut(rest_, upright_ ? ui::Side::kTop : ui::Side::kLeft, length); }

  bool upright_;
  ui::ScreenRect place_;
  ui::ScreenRect rest_;
};

void draw_zoom_tools(ToolStrip& strip, const Controller& control) {
  const std::string percent = fmt::format("{:.0f}%", 100 * control.scene_view.camera.goal_zoom());
  if (strip.tool(Icon::kAdd, "Zoom in", ui::own_keys("Zoom in (+, or Ctrl+wheel)")))
    control.zoom_by(Controller::kZoomStep);
  if (strip.figure(percent, "Actual size", "Zoom to 100% (0)")) control.zoom_to(1);
  if (strip.tool(Icon::kRemove, "Zoom out", ui::own_keys("Zoom out (-, or Ctrl+wheel)")))
    control.zoom_by(1 / Controller::kZoomStep);
  if (strip.tool(Icon::kFitScreen, "Fit", "Fit the whole model (F)")) control.scene_view.camera.fit();
}

void draw_folding_tools(ToolStrip& strip, const Controller& control) {
  const Outline& outline = control.document.outline();
  if (strip.tool(Icon::kUnfoldLess, "Fold all", "Fold every block (Shift+O)", outline.has_blocks))
    control.open_all(false);
  if (strip.tool(Icon::kUnfoldMore, "Open all", "Open every block (O)", outline.has_blocks)) control.open_all(true);
  const bool shown = control.document.folding->show_auxiliary;
  const bool possible =
      outline.auxiliary_count > 0 && control.scene_view.scene().request.view == figures::SceneKind::kGraph;
  const std::string tip = fmt::format("{} shape arithmetic and constants: {} here (A)", shown ? "Hide" : "Show",
                                      counted(outline.auxiliary_count, "layer"));
  if (strip.tool(Icon::kFunctions, "Shape arithmetic", tip, possible, shown)) control.toggle_auxiliary();
}

}  // namespace

void CanvasOptions::turn() {
  direction = direction == figures::Direction::kDown ? figures::Direction::kRight : figures::Direction::kDown;
}

ui::ScreenRect drawing_area(const ui::ScreenRect& canvas) {
  const ToolStrip strip(canvas);
  ui::ScreenRect area = canvas;
  if (strip.upright()) {
    area.min.x = std::min(strip.place().max.x + ui::px(2), area.max.x);
  } else {
    area.max.y = std::max(strip.place().min.y - ui::px(2), area.min.y);
  }
  return area;
}

void draw_canvas_tools(const Controller& control, const ui::ScreenRect& canvas, CanvasOptions& options,
                       const std::function<void()>& draw_export_items) {
  ToolStrip strip(canvas);
  const Card card("Tools", strip.place());
  if (strip.tool(Icon::kArrowBack, "Back", ui::own_keys("Back to the selection before (Alt+Left)"),
                 control.history.can_go(-1)))
    control.go(-1);
  if (strip.tool(Icon::kArrowForward, "Forward", ui::own_keys("Forward again (Alt+Right)"), control.history.can_go(1)))
    control.go(1);
  strip.divider();
  draw_zoom_tools(strip, control);
  strip.divider();
  draw_folding_tools(strip, control);
  strip.divider();
  if (strip.tool(Icon::kMap, "Show minimap", "Show or hide the minimap", true, options.shows_minimap))
    options.shows_minimap = !options.shows_minimap;
  const bool is_graph = control.scene_view.scene().request.view == figures::SceneKind::kGraph;
  if (strip.tool(Icon::kSwapHoriz, "Left to right", "Let the graph run to the right, or down again (D)", is_graph,
                 is_graph && options.direction == figures::Direction::kRight))
    options.turn();
  const bool pressed = strip.tool(Icon::kFileDownload, "Export picture", "Save this view as SVG, PDF or PNG");
  if (const ui::Menu menu("Export picture", pressed, ui::last_item()); menu) draw_export_items();
}

std::vector<figures::Subject> breadcrumbs_of(const SceneView& scene_view) {
  constexpr size_t kMostCrumbs = 4;
  const figures::Scene& scene = scene_view.scene();
  std::vector<figures::Subject> blocks;
  if (scene.request.view != figures::SceneKind::kGraph) return blocks;
  const render::Rect visible = scene_view.camera.visible();
  const bool down = scene.request.direction == figures::Direction::kDown;
  const render::Point edge{down ? visible.center().x : visible.x, down ? visible.y : visible.center().y};
  for (const int node : scene.place_index.touching(render::Rect::around(edge, 0, 0))) {
    if (scene.flow.nodes[node].kind == figures::FlowNode::Kind::kFrame)
      blocks.push_back(scene.flow.nodes[node].subject);
  }
  if (blocks.size() > kMostCrumbs) blocks.erase(blocks.begin(), blocks.end() - kMostCrumbs);
  return blocks;
}

float breadcrumbs_height() { return ui::px(24); }

void draw_breadcrumbs(const Controller& control, const ui::ScreenRect& bar, std::span<const figures::Subject> blocks) {
  const auto width_of = [&](figures::Subject block) {
    return std::min(ui::text_width(name_of(control.scene_view, block), ui::Font::kSmall), bar.width() / 5) + 1;
  };
  const float gap = ui::px(18);
  const ui::Panel panel("Breadcrumbs", bar, ui::PanelKind::kCanvas);
  ui::fill_rect({{bar.min.x, bar.max.y - 1}, bar.max}, ui::colors().border);
  ImGui::SetCursorPosX(gap / 2);
  for (const figures::Subject& block : blocks) {
    const ui::ScopedId id(block.entry);
    const std::string name = name_of(control.scene_view, block);
    if (ui::hit_area(name, {width_of(block), bar.height()}, "Go to the start of this block"))
      control.select(block, true);
    const ui::ScreenRect crumb = ui::last_item();
    ui::draw_text(crumb, name, {ImGui::IsItemHovered() ? ui::colors().accent : ui::colors().muted, ui::Font::kSmall});
    if (&block != &blocks.back())
      ui::draw_icon({crumb.max.x + gap / 2, crumb.center().y}, Icon::kChevronRight, ui::colors().faint, 14);
    ImGui::SameLine(0, gap);
  }
}

}  // namespace shapescope::gui::shapes
