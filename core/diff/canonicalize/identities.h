#pragma once

#include "core/diff/canonicalize/current_step.h"

// Steps that hand their values on, or only round them. They leave no node.
namespace shapescope::diff {

// Whether a step hands on its first operand's values, but for rounding.
bool passes_values(const Operation& operation, const Tensor& input, const Tensor& output);

// False if the step changes its values.
bool canonicalize_identity(CurrentStep& step, const Operation& operation);

// Whether the step's results are the same whatever the model's inputs hold, as sizes are.
bool makes_only_constants(const CurrentStep& step);

}  // namespace shapescope::diff
