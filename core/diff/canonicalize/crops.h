#pragma once

#include "core/diff/canonicalize/current_step.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/slice.h"

// Slices, splits, pads and gathers of constant indices.
namespace shapescope::diff {

bool canonicalize_slice(CurrentStep& step, const Slice& slice);

bool canonicalize_split(CurrentStep& step, const Split& split);

bool canonicalize_pad(CurrentStep& step, const Pad& pad);

bool canonicalize_centre_crop(CurrentStep& step);

// A gather of constant indices may be a slice, or an enlargement that repeats each element.
bool canonicalize_gather(CurrentStep& step, const Gather& gather);

}  // namespace shapescope::diff
