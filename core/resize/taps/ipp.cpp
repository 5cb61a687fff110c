#include "core/resize/taps/ipp.h"

#include <algorithm>
#include <cmath>

#include "core/resize/curve.h"

namespace shapescope::resize {
namespace {

constexpr SumOrder kInTurn{SumOrder::Form::kChain, {0, 1, 2, 3}};
constexpr SumOrder kNeighbourPairs{SumOrder::Form::kPairs, {0, 1, 2, 3}};
constexpr SumOrder kAlternatePairs{SumOrder::Form::kPairs, {0, 2, 1, 3}};
constexpr SumOrder kFusedNeighbourPairs{SumOrder::Form::kFusedPairs, {0, 1, 2, 3}};
constexpr SumOrder kFusedAlternatePairs{SumOrder::Form::kFusedPairs, {2, 0, 3, 1}};
constexpr SumOrder kFusedOuterAndInner{SumOrder::Form::kFusedPairs, {0, 3, 1, 2}};

// Whether a scale leads to the output's length without rounding. If not, OpenCV asks IPP for an affine warp.
bool fits_scale(const Axis& axis) {
  const auto scale = axis.scale<double>();
  return std::abs(static_cast<double>(axis.output) / axis.input - scale) <= 1e-10 * scale;
}

// Of a column with no tap outside. IPP takes those four at a time, and has other code for the ones left over.
SumOrder inner_column_order(const Format& source, bool left_over) {
  if (source.channels == 1) return left_over ? kAlternatePairs : kNeighbourPairs;
  if (source.type != ElementType::kUint8) return kFusedOuterAndInner;
  if (source.channels == 3) return kInTurn;
  return left_over ? kFusedOuterAndInner : kFusedAlternatePairs;
}

}  // namespace

bool ipp_takes(const Axis& x, const Axis& y, const Format& source) {
  const Policy& policy = x.policy;
  if (policy.backend != Backend::kIpp || source.channels == 2 || source.channels > 4) return false;
  if (source.type == ElementType::kFloat16 || policy.result_type != ResultType::kKept) return false;
  const int shortest = std::min(x.input, y.input);
  if (policy.kernel == Kernel::kCubic) return shortest >= (fits_scale(x) && fits_scale(y) ? 4 : 2);
  // OpenCV keeps the linear resizes that it does in fixed point.
  return policy.kernel == Kernel::kTriangle && policy.fixed_point == FixedPoint::kNone && shortest >= 2;
}

void weigh_as_ipp(const Axis& axis, int i, TapWeights& weights) {
  const double step = fits_scale(axis) ? static_cast<double>(axis.input) / axis.output : axis.step<double>();
  weights.position = (i + 0.5) * step - 0.5;
  const double whole = std::floor(weights.position);
  const auto t = static_cast<float>(weights.position - whole);
  weights.first = static_cast<int>(whole);
  if (axis.policy.kernel == Kernel::kTriangle) {
    weights.values = {1 - t, t};
    return;
  }
  // Only the distance to the first tap is rounded to float32.
  const double distance = 1 + t;
  --weights.first;
  for (int k = 0; k < 4; ++k) weights.values.push_back(static_cast<float>(kernel_weight(axis.policy, distance - k)));
}

void order_sums_as_ipp(Plan& plan) {
  const AxisPlan& x = plan.x;
  if (x.most_taps() == 2) {
    plan.row_order = {.form = SumOrder::Form::kDifference};
    plan.column_orders.assign(x.output(), plan.row_order);
    return;
  }
  int first = 0;
  while (first < x.output() && x.outside(x.taps_of(first).front())) ++first;
  int end = first;
  while (end < x.output() && !x.outside(x.taps_of(end).back())) ++end;
  plan.row_order = kFusedNeighbourPairs;
  plan.column_orders.assign(x.output(), kInTurn);
  const int left_over = end - (end - first) % 4;
  for (int i = first; i < end; ++i) plan.column_orders[i] = inner_column_order(plan.source, i >= left_over);
}

}  // namespace shapescope::resize
