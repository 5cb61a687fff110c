#pragma once

#include "core/image/preview.h"
#include "core/resize/geometry.h"

namespace shapescope::figures {

// A region of the picture as it looks at `size`, in RGBA uint8. It is filtered, so that showing it adds no aliasing of
// its own. The cost follows the region, not the picture.
Image smooth_colors(const Preview& preview, resize::Size size, const PixelRegion& region);

}  // namespace shapescope::figures
