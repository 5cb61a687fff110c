#pragma once

#include "core/resize/plan.h"
#include "core/resize/taps/weights.h"

// Intel IPP's linear and cubic resize, as OpenCV's x86 wheels call it. IPP is closed, so all of this was measured:
// the weights from impulses, and the order of each sum from values that lie next to a tie. This is IPP 2026.1 with
// AVX-512.
namespace shapescope::resize {

// Otherwise the policy's own rules hold.
bool ipp_takes(const Axis& x, const Axis& y, const Format& source);

void weigh_as_ipp(const Axis& axis, int i, TapWeights& weights);

// Fills in the orders of a plan that has its taps.
void order_sums_as_ipp(Plan& plan);

}  // namespace shapescope::resize
