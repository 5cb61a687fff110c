#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/resize/plan.h"

namespace shapescope::resize {

// A weight too wide for an int16 is (high << kLowBits) + low.
inline constexpr int kLowBits = 15;

// The weights of two taps, as the two int16 halves that a pairwise multiply-add takes.
struct WeightPair {
  int32_t low = 0;
  int32_t high = 0;
};

WeightPair pack_weights(int32_t first, int32_t second, bool wide);

bool has_wide_weights(const AxisPlan& axis);

// The horizontal taps of a uint8 plan, as equally many pairs of neighbours for each output pixel.
struct PairTable {
  int pairs = 1;
  bool wide = false;
  std::vector<int32_t> offsets;  // of each pixel's first tap, in bytes
  std::vector<WeightPair> weights;
};

// None unless the plan is of uint8 pixels that fit four lanes, reads only the image, and has sums that fit an int32.
std::optional<PairTable> make_pair_table(const Plan& plan);

}  // namespace shapescope::resize
