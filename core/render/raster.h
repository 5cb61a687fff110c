#pragma once

#include "core/image/image.h"
#include "core/render/display_list.h"

namespace shapescope::render {

// FreeType, which fills the shapes, counts columns in 16 bits.
inline constexpr int kMaxRasterSide = 32000;

// An antialiased uint8 RGB image of the list's bounds, `scale` pixels to a unit. A transparent background becomes
// white. Throws Error if the image would be too large.
Image rasterize(const DisplayList& list, double scale = 1);

}  // namespace shapescope::render
