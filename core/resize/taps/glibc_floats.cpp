#include "core/resize/taps/glibc_floats.h"

#include <cmath>
#include <numbers>

// Both reduce the argument and evaluate a polynomial in doubles. The coefficients are those of Arm's Optimized
// Routines.
namespace shapescope::resize {

float glibc_sinf(float angle) {
  const double quarter_turns = std::nearbyint(angle * (2 / std::numbers::pi));
  const double x = angle - quarter_turns * (std::numbers::pi / 2);
  const double square = x * x;
  const int quadrant = static_cast<int>(quarter_turns) & 3;
  const double sine =
      x + x * square * (-0x1.555545995a603p-3 + square * (0x1.1107605230bc4p-7 + square * -0x1.994eb3774cf24p-13));
  const double cosine =
      1 +
      square * (-0x1.ffffffd0c621cp-2 +
                square * (0x1.55553e1068f19p-5 + square * (-0x1.6c087e89a359dp-10 + square * 0x1.99343027bf8c3p-16)));
  return static_cast<float>((quadrant % 2 == 0 ? sine : cosine) * (quadrant < 2 ? 1 : -1));
}

float glibc_expf(float exponent) {
  constexpr double kSteps = 32;  // of its table, to a power of two
  const double power = exponent * std::numbers::log2e;
  const double tabled = std::nearbyint(power * kSteps) / kSteps;
  const double x = power - tabled;
  return static_cast<float>(std::exp2(tabled) *
                            (1 + x * (0x1.62e42ff0c52d6p-1 + x * (0x1.ebfce50fac4f3p-3 + x * 0x1.c6af84b912394p-5))));
}

}  // namespace shapescope::resize
