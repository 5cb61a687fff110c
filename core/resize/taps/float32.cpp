// WeightRule::kFloat32Throughout, as in Rust's image crate. The order of the operations decides ties.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/resize/curve.h"
#include "core/resize/taps/glibc_floats.h"
#include "core/resize/taps/weights.h"

namespace shapescope::resize {
namespace {

constexpr float kPiInFloat32 = std::numbers::pi_v<float>;

float sinc_in_float32(float d) { return d == 0 ? 1 : glibc_sinf(d * kPiInFloat32) / (d * kPiInFloat32); }

float weight_in_float32(const Policy& policy, float distance) {
  const float d = std::abs(distance);
  const auto radius = static_cast<float>(kernel_radius(policy));
  if (policy.kernel == Kernel::kGaussian) return 2 / std::sqrt(2 * kPiInFloat32) * glibc_expf(-2 * (d * d));
  if (d >= radius) return 0;
  if (policy.kernel == Kernel::kLanczos) return sinc_in_float32(d) * sinc_in_float32(d / radius);
  if (policy.kernel != Kernel::kCubic) return kernel_weight(policy, distance);
  const auto a = static_cast<float>(6 * policy.cubic_a);
  const float square = d * d;
  const float cube = square * d;
  return (d < 1 ? (12 + a) * cube - (18 + a) * square + 6 : a * cube - 5 * a * square + 8 * a * d - 4 * a) / 6;
}

}  // namespace

void weigh_in_float32(const Axis& axis, int i, TapWeights& weights) {
  const auto step = axis.step<float>();
  const float stretch = axis.policy.antialias ? std::max(step, 1.0F) : 1;
  const float reach = static_cast<float>(kernel_radius(axis.policy)) * stretch;
  const float center = (static_cast<float>(i) + 0.5F) * step;
  weights.stretch = stretch;
  weights.first = std::clamp(static_cast<int>(std::floor(center - reach)), 0, axis.input - 1);
  const int end = std::clamp(static_cast<int>(std::ceil(center + reach)), weights.first + 1, axis.input);
  float sum = 0;
  for (int j = weights.first; j < end; ++j) {
    const float weight = weight_in_float32(axis.policy, (static_cast<float>(j) - (center - 0.5F)) / stretch);
    weights.values.push_back(weight);
    sum += weight;
  }
  if (sum == 0) return;
  for (double& weight : weights.values) weight = static_cast<float>(weight) / sum;
}

}  // namespace shapescope::resize
