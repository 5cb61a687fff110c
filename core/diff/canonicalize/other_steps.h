#pragma once

#include "core/diff/canonicalize/current_step.h"

// A step that no pass knows becomes a node that lists all its parameters and operands.
namespace shapescope::diff {

// `sized` says that the sizes of all its operands and results are known.
void canonicalize_other(CurrentStep& step, const Operation& operation, bool sized);

}  // namespace shapescope::diff
