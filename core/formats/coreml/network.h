#pragma once

#include "core/formats/coreml/draft.h"
#include "core/formats/coreml/features.h"

namespace shapescope::coreml {

Mapping mapping_of(Message network, const Feature& input);

// Adds the layers of a neural network, a regressor or a classifier. `scope` has its inputs, and gets its blobs.
// Returns how its outputs are mapped.
Mapping add_network(ModelDraft& model, Message network, const Interface& interface, Scope& scope);

}  // namespace shapescope::coreml
