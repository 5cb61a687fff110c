#pragma once

#include "core/diff/canonicalize/current_step.h"

// What crops, pads, resizes and windows share: each takes some axes from one length to another.
namespace shapescope::diff {

// Whether the span adds elements at either end.
bool pads(const Span& span);

// Adds a crop or a resize. Exporters write one for each axis, and a transposed convolution's padding as a crop.
WireId add_spanning(GraphBuilder& builder, CanonicalNode node);

// The windows that the step's rule recorded, in the order of the axes. Nothing if it did more than slide or keep.
std::optional<std::vector<Span>> recorded_spans(const CurrentStep& step);

}  // namespace shapescope::diff
