#pragma once

#include <map>

#include "core/formats/read_model.h"

namespace shapescope::onnx {

inline constexpr FormatTraits kTraits{.converted = true};

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

// The operators that have a rule, sorted, by domain.
std::map<std::string_view, std::vector<std::string_view>> known_operators();

}  // namespace shapescope::onnx
