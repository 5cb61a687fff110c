#include "core/resize/kernels/clip.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/image/pixels.h"
#include "core/resize/kernels/reference.h"

namespace shapescope::resize {
namespace {

struct ClipRange {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;

  template <typename Values>
  void include(const Values& values) {
    for (const double value : values) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
};

}  // namespace

template <typename Real>
void clip_to_source(const Plan& plan, const Image& source, std::span<Real> results) {
  ClipRange made;
  made.include(results);
  // The search ends once the source is seen to reach as far as the results do, or as its type can.
  const double lowest = stored_value(made.least * plan.divisor - 1, source.type(), Rounding::kTruncate);
  const double highest = stored_value(made.greatest * plan.divisor + 1, source.type(), Rounding::kTruncate);
  ClipRange held;
  std::vector<float> row(static_cast<size_t>(source.width()) * source.channels());
  for (int y = 0; y < source.height() && (held.least > lowest || held.greatest < highest); ++y) {
    read_row(source, 0, y, row);
    held.include(row);
  }
  if (held.least > held.greatest) return;
  const auto least = static_cast<float>(held.least / plan.divisor);
  const auto greatest = static_cast<float>(held.greatest / plan.divisor);
  for (Real& result : results) result = std::clamp<Real>(result, least, greatest);
}

template void clip_to_source(const Plan&, const Image&, std::span<float>);
template void clip_to_source(const Plan&, const Image&, std::span<double>);

}  // namespace shapescope::resize
