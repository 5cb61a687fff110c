#pragma once

#include "core/graph/inference.h"
#include "core/ops/derivation.h"

namespace shapescope {

// Bounds the elements of an integer tensor that are too many to list, from the layers that computed them. It looks
// back only when an index is used, so other layers pay nothing. With a coordinate, it bounds the elements at that place
// of the last axis.
std::optional<IndexBounds> bound_indices(const Inference& inference, ValueId value, std::optional<int64_t> coordinate);

}  // namespace shapescope
