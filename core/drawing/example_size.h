#pragma once

#include "core/graph/inference.h"

namespace shapescope::drawing {

inline constexpr int64_t kExampleSize = 224;

// A picture needs numbers. Symbols that lead an input's shape are taken as 1 and the others as kExampleSize, as far
// as their ranges allow. Nothing if the size is unknown, or would not be positive.
std::optional<int64_t> example_size(const Inference& inference, AxisRef axis);

std::optional<Integers> example_shape(const Inference& inference, ValueId value);

}  // namespace shapescope::drawing
