#pragma once

#include "core/formats/keras/call.h"

namespace shapescope::keras {

// Adds a step without outputs if the layer was given a mask over its time steps, which must then fit its input.
void check_step_mask(Call& call);

}  // namespace shapescope::keras
