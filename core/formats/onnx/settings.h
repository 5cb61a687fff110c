#pragma once

#include "core/formats/onnx/wire.h"
#include "core/graph/model.h"

namespace shapescope::onnx {

// States a node's attributes for `diff`, once its layer has its steps. `opset` is that of ai.onnx.
void state_settings(Model& model, LayerId layer, const RawNode& node, int64_t opset);

}  // namespace shapescope::onnx
