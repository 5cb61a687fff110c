#pragma once

#include "core/tensor/tensor.h"

namespace shapescope {

// Entry `i` of a list of settings that may stop short.
inline int64_t listed_or(const Integers& list, size_t i, int64_t usual) { return i < list.size() ? list[i] : usual; }

}  // namespace shapescope
