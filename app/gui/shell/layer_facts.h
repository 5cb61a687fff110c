#pragma once

#include <string_view>
#include <vector>

#include "core/graph/inference.h"

// What the Shapes tab and the Diff tab both say of a layer.
namespace shapescope::gui {

// In place of the output shape of a layer that has an error, and of one that an error keeps from running.
inline constexpr std::string_view kFails = "fails";
inline constexpr std::string_view kUnreached = "not reached";

// Without those that "same" padding ignores. A count of channels that the layer does not state has no value.
std::vector<Parameter> parameters_in_effect(const Inference& inference, LayerId layer, size_t step);

}  // namespace shapescope::gui
