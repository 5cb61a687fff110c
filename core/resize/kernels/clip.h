#pragma once

#include <span>

#include "core/image/image.h"
#include "core/resize/plan.h"

namespace shapescope::resize {

// Clamps results to the least and greatest value of the source, over the plan's divisor. NaN plays no part.
// Real is float or double.
template <typename Real>
void clip_to_source(const Plan& plan, const Image& source, std::span<Real> results);

}  // namespace shapescope::resize
