#pragma once

#include <numeric>

#include "core/tensor/tensor.h"

namespace shapescope {

// Entry `i` of a list of settings that may stop short.
inline int64_t listed_or(const Integers& list, size_t i, int64_t usual) { return i < list.size() ? list[i] : usual; }

// first, first + 1, and so on.
inline Integers axes_from(int64_t first, size_t count) {
  Integers axes(count);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace shapescope
