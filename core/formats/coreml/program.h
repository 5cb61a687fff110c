#pragma once

#include "core/formats/coreml/draft.h"
#include "core/formats/coreml/features.h"

namespace shapescope::coreml {

// The function that the description is about. Throws Error if the program lacks it.
Message program_function(Message program, const Interface& interface);

// The function's inputs, with the element types that it states and the flexible sizes of the description.
std::vector<Feature> function_inputs(Message function, const Interface& interface);

// Adds the function's operations. `scope` has its inputs, and gets its variables.
void add_function(ModelDraft& model, Message function, Scope& scope);

}  // namespace shapescope::coreml
