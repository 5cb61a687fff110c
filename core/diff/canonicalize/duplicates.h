#pragma once

#include "core/diff/canonicalize/current_step.h"

// Converters compute once what a model computes twice.
namespace shapescope::diff {

// Equal for two steps that give the same values. Empty if the step may have weights of its own.
std::string key_of_step(CurrentStep& step, const Operation& operation);

}  // namespace shapescope::diff
