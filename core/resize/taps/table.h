#pragma once

#include "core/resize/plan.h"
#include "core/resize/taps/weights.h"

namespace shapescope::resize {

// Weighs every output pixel, applies the border rule, and rounds the weights to `fixed_point`.
AxisPlan make_table(const Axis& axis, Weigher weigh, FixedPoint fixed_point, ElementType type);

}  // namespace shapescope::resize
