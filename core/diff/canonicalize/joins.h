#pragma once

#include "core/diff/canonicalize/current_step.h"

// Concatenations and repeats.
namespace shapescope::diff {

// Repeats the wire until it has these sizes.
WireId add_repeat(GraphBuilder& builder, WireId wire, const Integers& result);

// A Tile or an Expand.
void canonicalize_repeat(CurrentStep& step, const Operation& operation);

// `sizes` are the result's. `constant_places` says where constants stand among all the parts.
WireId add_concatenation(GraphBuilder& builder, const std::vector<WireId>& parts, int64_t axis, const Integers& sizes,
                         const Integers& constant_places);

// With `new_axis`, the parts are stacked.
bool canonicalize_concat(CurrentStep& step, int64_t axis, bool new_axis);

}  // namespace shapescope::diff
