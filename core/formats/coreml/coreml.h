#pragma once

#include "core/formats/read_model.h"

namespace shapescope::coreml {

// By content, and cheaply. A damaged file of this format should still be recognised, so that read() names the cause.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

// The model file inside a package, given its folder or its Manifest.json; nothing if the path is neither.
std::optional<std::string> model_in_package(const std::string& path);

}  // namespace shapescope::coreml
