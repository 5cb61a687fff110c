#pragma once

#include <deque>

#include "core/diff/canonicalize/current_step.h"

// Rolls up what a converter has written out once for each step in time.
namespace shapescope::diff {

// A concatenation of the same work on each frame of a sequence is that work on the sequence.
std::optional<WireId> roll_frames(Context& context, const std::vector<WireId>& parts, int64_t axis);

// If the step completes the last cell of a recurrent layer, that layer takes its place. Call it after every step with
// the same `recent`, in which it keeps the latest results.
void roll_recurrence(CurrentStep& step, std::deque<ValueId>& recent);

}  // namespace shapescope::diff
