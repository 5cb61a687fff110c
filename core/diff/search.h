#pragma once

#include <stop_token>
#include "core/diff/diff.h"

namespace shapescope::diff {

// Tries the ways to read and to pair two models, and gives the rows of the one that needs the fewest differences.
// Only its rows and ports are filled in.
Comparison best_comparison(const Inference& a, const Inference& b, const std::stop_token& stop);

}  // namespace shapescope::diff
