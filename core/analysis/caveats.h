#pragma once

#include "core/graph/inference.h"

namespace shapescope {

// A reason why the model may fail although inference found no error.
struct Caveat {
  LayerId layer = kNoLayer;  // the first that it is about, if any
  std::string text;          // "resample has no shape rule"
};

// A few of each kind. Empty if every condition on the sizes was proved or kept as a constraint, and some sizes meet
// them all; empty too if the model fails anyway.
std::vector<Caveat> caveats_of(const Inference& inference);

// "T >= 192" for "(T + 320) // 512 >= 1". A condition that is no lower bound on one symbol stays as it is.
Condition as_lower_bound(const Condition& condition);

}  // namespace shapescope
