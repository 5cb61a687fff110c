#pragma once

#include "core/formats/keras/call.h"

namespace shapescope::keras {

// keras.ops.rearrange, whose pattern is einops's: "(h a) w c -> h w (a c)".
ValueIds rearrange_operator(Call& call);

}  // namespace shapescope::keras
