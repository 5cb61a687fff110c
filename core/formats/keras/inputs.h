#pragma once

#include "core/formats/keras/draft.h"

namespace shapescope::keras {

// Throws Error for one that is no list of sizes.
std::optional<ShapeSpec> stated_input_shape(Json config);

// Adds the model's own inputs, one for each InputLayer entry, and gives their open axes symbols.
ValueIds add_inputs(Draft& draft, const std::vector<Json>& entries);

// A Sequential need not store an input layer. Its shape is then with the first layer or the model, or nowhere.
ValueId add_sequential_input(Draft& draft, Json model, Json first_entry, std::string name);

}  // namespace shapescope::keras
