#pragma once

#include <cstdint>
#include <vector>

#include "core/resize/plan.h"

namespace shapescope::resize {

// The horizontal taps of a floating-point plan, over a row that is followed by one pixel of border values.
// Real is float or double.
template <typename Real>
struct FloatTable {
  struct Entry {
    uint32_t offset = 0;  // in values
    Real weight = 1;
  };
  std::vector<Entry> entries;
  // For each pixel of a line. Under kFourTerms a line holds every left tap, then every right tap, unweighted.
  std::vector<uint32_t> counts;
  // For each value of a line: its horizontal weight under kFourTerms, its number of columns for a mean.
  std::vector<Real> factors;
};

template <typename Real>
FloatTable<Real> make_float_table(const Plan& plan);

inline bool is_mean(const Plan& plan) {
  return plan.arithmetic == Arithmetic::kBoxMean || plan.arithmetic == Arithmetic::kBlockMean;
}

// Whether a mean can be summed one axis at a time: only where every sum is exact, and no block is cut short.
bool mean_is_separable(const Plan& plan);

}  // namespace shapescope::resize
