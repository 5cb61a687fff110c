#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/resize/taps/weights.h"

namespace shapescope::resize {
namespace {

void weigh_alike(int64_t first, int64_t end, TapWeights& weights) {
  weights.first = static_cast<int>(first);
  weights.values.assign(end - first, 1.0 / static_cast<double>(end - first));
}

double footprint_center(double step, int i) { return (i + 0.5) * step - 0.5; }

// The overlap of [low, high) with pixels that are `pixel` wide, over `length`.
template <typename Real>
void weigh_interval(Real low, Real high, Real pixel, Real length, TapWeights& weights) {
  weights.first = static_cast<int>(low / pixel);
  auto edge = static_cast<Real>(weights.first) * pixel;
  // Strictly within one pixel, the rounding of the ends plays no part.
  if (edge < low && high < edge + pixel) {
    weights.values = {1};
    return;
  }
  do {
    weights.values.push_back((std::min(edge + pixel, high) - std::max(edge, low)) / length);
    edge += pixel;
  } while (edge < high);
}

}  // namespace

void weigh_overlap(const Axis& axis, int i, TapWeights& weights) {
  const double n = axis.input;
  if (axis.policy.precision == Precision::kExact || axis.input == 1) {
    weights.position = footprint_center(n / axis.output, i);
    weigh_interval<double>(i * n, (i + 1) * n, axis.output, n, weights);
    return;
  }
  const auto step = axis.step<float>();
  weights.position = footprint_center(step, i);
  weigh_interval<float>(static_cast<float>(i) * step, static_cast<float>(i + 1) * step, 1, step, weights);
}

void weigh_whole_pixels(const Axis& axis, int i, TapWeights& weights) {
  const int64_t n = axis.input;
  const int64_t m = axis.output;
  weights.position = footprint_center(static_cast<double>(n) / axis.output, i);
  weigh_alike(i * n / m, ((i + 1) * n + m - 1) / m, weights);
}

void weigh_padded_box(const Axis& axis, int i, TapWeights& weights) {
  const auto step = axis.step<float>();
  const auto x = static_cast<float>(weights.position);
  const auto n = static_cast<float>(axis.input);
  const float border = axis.policy.border == Border::kUndefined ? 0 : 1;
  const float inside = std::clamp(x, -border, n - 1 + border);
  float low = std::floor(static_cast<float>(i) * step - 0.5F - x);
  float high = std::ceil(static_cast<float>(i + 1) * step - 0.5F - x);
  // These two put a position where an offset belongs, which is what makes the last box overrun.
  if (inside + low < -border) low = -border;
  if (inside + high >= n + border) high = n - 1 + border;
  weigh_alike(static_cast<int>(std::floor(x) + low), static_cast<int>(std::floor(x) + high) + 1, weights);
}

void weigh_block(const Axis& axis, int i, TapWeights& weights) {
  const int64_t side = std::lround(axis.step<double>());
  const int64_t first = std::min<int64_t>(i * side, axis.input - 1);
  weigh_alike(first, std::min<int64_t>(first + side, axis.input), weights);
}

void weigh_overlap_without_slivers(const Axis& axis, int i, TapWeights& weights) {
  constexpr double kSliver = 0.001;
  const auto step = axis.step<double>();
  const double low = i * step;
  const double high = low + step;
  const double length = std::min(step, axis.input - low);
  const int end = std::min(static_cast<int>(high), axis.input - 1);
  const int begin = std::min(static_cast<int>(std::ceil(low)), end);
  const auto add = [&](double overlap) { weights.values.push_back(static_cast<float>(overlap / length)); };
  weights.first = begin;
  if (begin - low > kSliver) {
    --weights.first;
    add(begin - low);
  }
  for (int j = begin; j < end; ++j) add(1);
  if (high - end > kSliver) add(std::min({high - end, 1.0, length}));
}

void weigh_enlarged_area(const Axis& axis, int i, TapWeights& weights) {
  weights.first = static_cast<int>(i * axis.step<double>());
  const auto beyond = static_cast<float>(i + 1 - (weights.first + 1) * axis.scale<double>());
  const bool on_edge = axis.horizontal && weights.first >= axis.input - 1;
  const float t = beyond <= 0 || on_edge ? 0 : beyond - std::floor(beyond);
  weights.values = {1 - t, t};
}

}  // namespace shapescope::resize
