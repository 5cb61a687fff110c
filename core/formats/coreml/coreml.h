#pragma once

#include "core/formats/read_model.h"

namespace shapescope::coreml {

inline constexpr FormatTraits kTraits{.converted = true, .adds_zero_biases = true};

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

// The model file inside a package, given its folder or its Manifest.json; nothing if the path is neither.
std::optional<std::string> model_in_package(const std::string& path);

inline constexpr size_t kMaxManifestBytes = 1 << 20;

// The path of a package's model from the package's folder, given its Manifest.json. `name` is for messages.
std::string model_in_manifest(std::string_view manifest, const std::string& name);

}  // namespace shapescope::coreml
