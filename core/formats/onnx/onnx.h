#pragma once

#include <map>

#include "core/formats/read_model.h"

namespace shapescope::onnx {

// By content, and cheaply. A damaged file of this format should still be recognised, so that read() names the cause.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

// The operators that have a rule, sorted, by domain.
std::map<std::string_view, std::vector<std::string_view>> known_operators();

}  // namespace shapescope::onnx
