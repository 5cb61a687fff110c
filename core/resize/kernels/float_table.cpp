#include "core/resize/kernels/float_table.h"

#include <cmath>

#include "core/resize/kernels/passes.h"
#include "core/resize/kernels/reference.h"

namespace shapescope::resize {

template <typename Real>
FloatTable<Real> make_float_table(const Plan& plan) {
  const int channels = plan.source.channels;
  FloatTable<Real> table;
  table.entries.reserve(plan.x.taps.size());
  const auto add = [&](const Tap& tap, double weight) {
    const int pixel = tap.source == kBorderValue ? plan.x.input : tap.source;
    table.entries.push_back({static_cast<uint32_t>(pixel * channels), static_cast<Real>(weight)});
    ++table.counts.back();
  };

  if (plan.arithmetic == Arithmetic::kFourTerms) {
    for (const int side : {0, 1}) {
      for (int i = 0; i < plan.x.output(); ++i) {
        const Tap& tap = plan.x.taps_of(i)[side];
        table.counts.push_back(0);
        add(tap, 1);
        table.factors.insert(table.factors.end(), channels, static_cast<Real>(tap.weight));
      }
    }
  } else {
    const bool skips_zeros = skips_zero_weights(plan);
    for (int i = 0; i < plan.x.output(); ++i) {
      table.counts.push_back(0);
      for (const Tap& tap : plan.x.taps_of(i)) {
        if (tap.weight != 0 || !skips_zeros) add(tap, is_mean(plan) ? 1 : tap.weight);
      }
      if (is_mean(plan)) table.factors.insert(table.factors.end(), channels, static_cast<Real>(table.counts.back()));
    }
  }
  table.factors.resize(table.factors.size() + kOverrun / sizeof(Real), 1);
  return table;
}

template FloatTable<float> make_float_table(const Plan&);
template FloatTable<double> make_float_table(const Plan&);

bool mean_is_separable(const Plan& plan) {
  constexpr double kExactInFloat32 = 1 << 24;
  if (!is_integer(plan.source.type) || plan.border_value != std::floor(plan.border_value)) return false;
  const double peak = std::fmax(std::ldexp(1, bits_of(plan.source.type)), std::abs(plan.border_value));
  if (peak * plan.x.most_taps() * plan.y.most_taps() > kExactInFloat32) return false;
  return plan.arithmetic == Arithmetic::kBoxMean || is_whole_block(plan, plan.x.output() - 1, plan.y.output() - 1);
}

}  // namespace shapescope::resize
