#pragma once

#include <string>
#include <vector>

#include "core/graph/inference.h"

namespace shapescope {

// Keeps the inputs, which already have their tensors, to the shapes that the file lists for them. Lists of one length
// pair by index: with its second shape, one input goes only with the second shape of the others.
// Returns a warning for each way in which the bindings leave the lists.
std::vector<std::string> keep_to_listed_shapes(Inference& inference);

}  // namespace shapescope
