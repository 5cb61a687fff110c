#pragma once

#include "core/formats/coreml/draft.h"
#include "core/formats/coreml/message.h"

namespace shapescope::coreml {

// Adds a model's inputs, layers and outputs. Any model is read as a pipeline, which may have just one stage.
void add_model(ModelDraft& draft, Message model, const ReadOptions& options);

}  // namespace shapescope::coreml
