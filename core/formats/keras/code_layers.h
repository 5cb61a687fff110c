#pragma once

#include "core/formats/keras/call.h"

// Layers that are code, which is never run.
namespace shapescope::keras {

// A function with the `output_shape` that it states, if any. `what` is "a Lambda" or the like.
ValueIds stated_outputs(Call& call, std::string_view what);

// Gives the open layer the weights that the file stores for it, since no rule tells what they are.
void add_stored_weights(Call& call);

}  // namespace shapescope::keras
