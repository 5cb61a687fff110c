#pragma once

#include <map>

#include "core/formats/onnx/wire.h"
#include "core/graph/model.h"

// Turns what a file stores about its tensors into our terms.
namespace shapescope::onnx {

ElementType element_type_of(int64_t code);

// `external_bytes` are those of a tensor that lies in another file; without them its elements stay unknown.
Tensor stored_tensor(const RawTensor& raw, std::string_view external_bytes);

// Gives each of the file's names for a size its own identifier.
class SymbolNames {
 public:
  const std::string& identifier_for(const std::string& name);

 private:
  std::map<std::string, std::string> identifiers_;
  std::map<std::string, int> uses_;
};

std::pair<std::string, Declared> stored_declaration(Bytes value_info, SymbolNames& symbols);
Declared stored_type(Bytes type);

std::pair<std::string, std::string> stored_entry(Bytes entry);
std::pair<std::string, int64_t> stored_opset(Bytes opset);

// For the inspector.
std::string attribute_text(const RawAttribute& attribute);

}  // namespace shapescope::onnx
