#pragma once

#include "core/graph/inference.h"

namespace shapescope::figures {

// A picture needs numbers: those at the example sizes. Nothing if the size is unknown, or would not be positive.
std::optional<int64_t> example_size(const Inference& inference, AxisRef axis);

std::optional<Integers> example_shape(const Inference& inference, ValueId value);

}  // namespace shapescope::figures
