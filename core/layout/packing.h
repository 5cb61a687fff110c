#pragma once

#include <string>
#include <string_view>

#include "core/layout/placement.h"

namespace shapescope {

// Rearranges the bytes of a row-major logical tensor into the layout, with zeros as padding.
// Throws Error if there are more or fewer bytes than the tensor has.
std::string pack(const Placement& placement, std::string_view logical);

// The inverse of pack(). What the padding holds is ignored.
std::string unpack(const Placement& placement, std::string_view stored);

}  // namespace shapescope
