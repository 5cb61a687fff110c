#pragma once

#include "core/image/image_file.h"
#include "core/resize/policy.h"

namespace shapescope::resize {

// Whether a library with this rule resizes the file's pixels as they are stored, though those are not upright.
bool stays_as_stored(Orientation rule, const ImageDetails& file);

}  // namespace shapescope::resize
