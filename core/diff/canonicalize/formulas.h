#pragma once

#include "core/diff/canonicalize/current_step.h"

// Recognises an activation or a normalization that is written out in small steps, by running those on a few numbers.
namespace shapescope::diff {

// False unless the step completes such a formula.
bool canonicalize_formula(CurrentStep& step);

}  // namespace shapescope::diff
