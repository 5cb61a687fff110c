#pragma once

#include "core/diff/canonicalize/current_step.h"
#include "core/ops/reshape.h"
#include "core/ops/window.h"

// Convolutions and pools. Each takes in the padding and the dilation that a converter wrote as layers around it.
namespace shapescope::diff {

// One that only scales each channel lies on the wire.
bool canonicalize_convolution(CurrentStep& step, const Convolution& convolution);

// Space to batch, and its inverse, which may complete a dilated convolution.
bool canonicalize_batch_shuffle(CurrentStep& step, const BatchShuffle& shuffle);

// One that covers its whole input becomes a reduction.
bool canonicalize_pool(CurrentStep& step, const Pool& pool);

}  // namespace shapescope::diff
