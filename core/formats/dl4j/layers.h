#pragma once

#include "core/formats/dl4j/chain.h"
#include "core/formats/dl4j/setting.h"

// A layer as a file has it: perhaps inside wrappers such as Bidirectional and Frozen.
namespace shapescope::dl4j {

// The name that the user gave it, or any layer that it wraps; empty if none.
std::string layer_name_of(const Component& layer);

// "Bidirectional(LSTM)".
std::string layer_title(const Component& layer);

// The input that it implies, given the input that the layers after it imply.
InputType input_of_layer(const Component& layer, const InputType& next);

// Without a stored preprocessor, it inserts the one that the layer needs. Throws Error for settings that make no sense.
void add_layer_steps(Chain& chain, const Component& layer, bool has_preprocessor);

}  // namespace shapescope::dl4j
