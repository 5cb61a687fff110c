#pragma once

#include "core/diff/canonicalize/current_step.h"

// Chooses the pass for a step whose sizes are all known.
namespace shapescope::diff {

// False if no pass knows the step.
bool canonicalize_known(CurrentStep& step, const Operation& operation);

}  // namespace shapescope::diff
