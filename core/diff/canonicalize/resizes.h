#pragma once

#include "core/diff/canonicalize/current_step.h"

// Resizes. Those of one manner along different axes become one.
namespace shapescope::diff {

void canonicalize_resize(CurrentStep& step, const Operation& operation);

// Stretches an axis to `count` elements.
WireId add_enlargement(GraphBuilder& builder, WireId wire, int64_t axis, int64_t count);

}  // namespace shapescope::diff
