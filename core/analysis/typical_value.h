#pragma once

#include "core/dim/dim.h"

namespace shapescope {

// A plausible number for a size, where one is needed to compare: each symbol is near 256.
std::optional<int64_t> typical_value(const Dim& size);

}  // namespace shapescope
