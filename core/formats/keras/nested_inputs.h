#pragma once

#include "core/formats/keras/call.h"

// What a nested model does with the inputs that it is called with.
namespace shapescope::keras {

// In the order of `entries`, the model's input layers. A dictionary is matched by the keys of `structure`, the model's
// input_layers, or else by the layers' names.
ValueIds matched_inputs(Call& call, Json structure, const std::vector<Json>& entries);

// Adds or drops a last axis of size 1 and casts, as the entry asks. Any such step goes into a layer of that name.
ValueId conformed_input(Draft& draft, ValueId input, Json entry, const std::string& name);

}  // namespace shapescope::keras
