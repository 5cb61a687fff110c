#pragma once

#include "core/diff/canonicalize/current_step.h"

// Masks that a file does not show as operands.
namespace shapescope::diff {

// After a layer's steps: gives its result the mask that the layer makes or hands on (see MaskFlow).
void pass_implied_mask_on(Context& context, const Layer& layer);

// The tokens whose zeros are masked in this input of the step's layer, or kNoWire.
WireId implied_mask_of_layer(const CurrentStep& step, size_t input);

// An average over time that counts only the steps that are not masked. False if its input has no mask.
bool canonicalize_masked_mean(CurrentStep& step);

}  // namespace shapescope::diff
