#include "core/formats/onnx/onnx.h"

namespace shapescope::onnx {

bool recognizes(std::string_view) { return false; }

std::shared_ptr<const Model> read(const ModelFile&, const ReadOptions&) { fail("ONNX cannot be read yet"); }

}  // namespace shapescope::onnx
