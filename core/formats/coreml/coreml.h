#pragma once

#include "core/formats/read_model.h"

namespace shapescope::coreml {

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

// The model file inside a package, given its folder or its Manifest.json; nothing if the path is neither.
std::optional<std::string> model_in_package(const std::string& path);

}  // namespace shapescope::coreml
