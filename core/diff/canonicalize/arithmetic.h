#pragma once

#include "core/diff/canonicalize/current_step.h"
#include "core/ops/elementwise.h"

// Arithmetic element by element, with a constant or with another tensor.
namespace shapescope::diff {

// The axes of a tensor of this rank along which weights of these sizes vary.
Integers varying_axes(const Integers& weights, size_t rank);

// The function of a wire and a constant, at the sizes of the step's result.
WireId with_constant(CurrentStep& step, const OpenKind<Binary>& function, WireId wire, ValueId constant,
                     bool constant_first);

// The function of two wires, broadcast to this rank. kNoWire if one has a higher rank.
WireId add_combination(GraphBuilder& builder, const OpenKind<Binary>& function, WireId left, WireId right, size_t rank);

bool canonicalize_elementwise(CurrentStep& step, const Elementwise& elementwise);

}  // namespace shapescope::diff
