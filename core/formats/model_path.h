#pragma once

#include <cstdint>
#include <string>

namespace shapescope {

// The file that read_model() opens for a path, which may be a model's folder or a checkpoint's prefix. Any other path
// is given back. Throws Error for a folder that lacks its model or holds several.
std::string file_that_holds_model(const std::string& path);

// Whether it is a folder that people think of as one file: a Core ML package, a Keras model or a SavedModel.
bool is_model_folder(const std::string& path);

enum class ModelFileKind : uint8_t { kOther, kWeights, kModel };
// What a file or a folder seems to be, from a quick look at its content.
ModelFileKind kind_of_model_file(const std::string& path);

}  // namespace shapescope
