#include "core/resize/curve.h"

#include <cmath>
#include <numbers>

namespace shapescope::resize {
namespace {

// Exactly 0 at whole numbers, so that such taps never make a pixel undefined.
double sinc(double d) {
  if (d == std::floor(d)) return d == 0 ? 1 : 0;
  const double angle = d * std::numbers::pi;
  return std::sin(angle) / angle;
}

}  // namespace

double kernel_radius(const Policy& policy) {
  switch (policy.kernel) {
    case Kernel::kTriangle:
    case Kernel::kHamming:
      return 1;
    case Kernel::kGaussian:
      return 1.5;
    case Kernel::kCubic:
    case Kernel::kMitchell:
      return 2;
    case Kernel::kLanczos:
      return policy.lobes;
    default:
      return 0.5;
  }
}

template <typename Real>
Real kernel_weight(const Policy& policy, Real distance) {
  const double radius = kernel_radius(policy);
  if (radius < 1) return distance > -radius && distance <= radius ? 1 : 0;
  const Real d = std::abs(distance);
  if (d >= radius) return 0;
  switch (policy.kernel) {
    case Kernel::kCubic: {
      const auto a = static_cast<Real>(policy.cubic_a);
      return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a;
    }
    case Kernel::kLanczos:
      return static_cast<Real>(sinc(d) * sinc(d / radius));
    case Kernel::kHamming:
      return static_cast<Real>(d == 0 ? 1 : sinc(d) * (0.54F + 0.46F * std::cos(d * std::numbers::pi)));
    case Kernel::kGaussian:
      return std::exp(-2 * d * d);
    case Kernel::kMitchell:
      return static_cast<Real>(d < 1 ? (7.0 / 6 * d - 2) * d * d + 8.0 / 9
                                     : ((-7.0 / 18 * d + 2) * d - 10.0 / 3) * d + 16.0 / 9);
    default:
      return 1 - d;
  }
}

template float kernel_weight(const Policy&, float);
template double kernel_weight(const Policy&, double);

}  // namespace shapescope::resize
