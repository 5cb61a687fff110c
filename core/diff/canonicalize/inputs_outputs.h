#pragma once

#include "core/diff/canonicalize/context.h"

// The nodes at which a model begins and ends.
namespace shapescope::diff {

// With `rewrites`, the scaling of an image's pixels lies on its wire.
void add_input(Context& context, ValueId value);

// `place` counts the main graph's outputs. The label of a classifier gets no node.
void add_output(Context& context, size_t place);

}  // namespace shapescope::diff
