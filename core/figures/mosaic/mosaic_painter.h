#pragma once

#include <vector>

#include "core/figures/drawing.h"
#include "core/figures/mosaic/mosaic.h"

namespace shapescope::figures {

// The part of a mosaic that a pane shows.
struct MosaicView {
  int width = 0;  // in pixels
  int height = 0;
  Point corner;     // the point of the mosaic at the top left
  double zoom = 1;  // pixels for each cell

  Point to_mosaic(Point pixel) const { return corner + pixel * (1 / zoom); }
  Point to_pixel(Point point) const { return (point - corner) * zoom; }
  bool operator==(const MosaicView&) const = default;
};

struct MosaicStyle {
  size_t color_axis = 0;  // of the logical tensor
  bool dark = false;
  Color background;
  int pixel = 1;  // the width of a thin line

  bool operator==(const MosaicStyle&) const = default;
};

// Runs through the hues as the coordinate runs to `size`, with every other one darker, and leaves out the red of
// errors.
Color coordinate_color(int64_t coordinate, int64_t size, bool dark);

// Of a pixel that shows padding.
Color hatch_color(int x, int y, const MosaicStyle& style);

// The view's pixels, row by row. The time follows their number, not the tensor's size.
std::vector<Color> paint_mosaic(const Placement& placement, const Mosaic& mosaic, const MosaicView& view,
                                const MosaicStyle& style);

}  // namespace shapescope::figures
