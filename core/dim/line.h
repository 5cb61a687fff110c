#pragma once

#include "core/dim/condition.h"

// Along x = start, start + stride, ... an expression in one symbol is linear piece by piece.
// Stepping from piece to piece decides a condition for infinitely many values.
namespace shapescope {

// A stride along which every division by a constant is linear; 1 if that would be too long.
int64_t period_of(const Condition& condition);

struct Stretch {
  bool holds;
  int64_t further_steps;  // for which the answer stays the same; kNoGreatest: for ever
};

Stretch stretch_at(const Condition& condition, int64_t start, int64_t stride);

inline constexpr int64_t kMaxPeriod = 1 << 16;

}  // namespace shapescope
