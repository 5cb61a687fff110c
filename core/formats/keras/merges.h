#pragma once

#include "core/formats/keras/call.h"
#include "core/ops/kinds.h"

// What the merging layers share with Keras 1's Merge.
namespace shapescope::keras {

// Combines all inputs element by element. Unlike NumPy, Keras lines those of lower rank up by new axes after the batch.
ValueIds merged(Call& call, const OpenKind<Binary>& function);

// Of the first two inputs, for each example of the batch.
ValueId dot_product(Call& call, const CallSetting& summed_axes, bool normalizes);

}  // namespace shapescope::keras
