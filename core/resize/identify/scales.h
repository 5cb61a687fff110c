#pragma once

#include <vector>

#include "core/resize/geometry.h"

namespace shapescope::resize {

// Scales that someone may have typed to get from one size to the other under this policy, the simplest first.
// The ratio of the sizes itself is not among them.
std::vector<Scale> likely_scales(const Policy& policy, Size from, Size to);

}  // namespace shapescope::resize
