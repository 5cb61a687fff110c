#pragma once

#include "core/formats/dl4j/chain.h"
#include "core/formats/dl4j/setting.h"

namespace shapescope::dl4j {

// What a layer takes, which decides the preprocessor that DL4J's builder puts before it.
enum class LayerFamily : uint8_t { kDense, kSequence, kImage, kVolume, kGlobalPooling, kBatchNormalization, kAny };

// Whether the settings state an axis order with the channels last, under any of its names.
// Throws Error for an order that is unknown, or that is not one of `kind`.
bool has_channels_last(const Setting& settings, InputKind kind = InputKind::kUnknown);

// The input that it implies, given the input that the layer after it implies.
InputType input_of_preprocessor(const Component& preprocessor, const InputType& next);

void add_stored_preprocessor(Chain& chain, const Component& preprocessor);

// Adds the one that the builder would have stored before such a layer, if any, with a warning.
void insert_preprocessor(Chain& chain, LayerFamily family, bool channels_last);

}  // namespace shapescope::dl4j
