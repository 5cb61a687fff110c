#pragma once

#include "core/resize/policy.h"

// The kernel as a curve over distance in input pixels, before AxisPlan::stretch widens it.
// Nearest and area are drawn as a box one pixel wide.
namespace shapescope::resize {

// The curve is 0 from here on.
double kernel_radius(const Policy& policy);

// In the precision of Real, which is float or double.
template <typename Real>
Real kernel_weight(const Policy& policy, Real distance);

}  // namespace shapescope::resize
