#include "app/gui/resize/view_state.h"

#include <algorithm>
#include <cmath>

namespace shapescope::gui::resizing {

void Viewport::zoom_to(double new_zoom, render::Point anchor) {
  const render::Point new_center = anchor + (center - anchor) * (zoom / new_zoom);
  zoom = new_zoom;
  move_to(new_center);
}

void Viewport::move_to(render::Point new_center) {
  // A fitted image stays in the middle. The closer one looks, the further in its edges may come.
  const double least = 0.5 / (zoom * zoom);
  center = {std::clamp(new_center.x, least, 1 - least), std::clamp(new_center.y, least, 1 - least)};
}

render::Rect Viewport::place(int width, int height, const render::Rect& pane, double margin) const {
  const double pixel = std::min(pane.width / width, pane.height / height) / (1 + 2 * margin) * zoom;
  const double across = std::max(std::round(width * pixel), 1.0);
  const double down = std::max(std::round(height * pixel), 1.0);
  return {std::round(pane.center().x - center.x * across), std::round(pane.center().y - center.y * down), across, down};
}

void ViewState::zoom_to(double zoom, std::optional<render::Point> anchor) {
  viewport.zoom_to(std::clamp(zoom, 1.0, std::max(greatest_zoom, 1.0)), anchor.value_or(viewport.center));
  if (!anchor && pinned) viewport.move_to(*pinned);
}

}  // namespace shapescope::gui::resizing
