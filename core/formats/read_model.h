#pragma once

#include <stop_token>

#include "core/graph/model.h"

namespace shapescope {

class MappedFile;

struct ReadOptions {
  std::vector<std::string> input_types;  // DL4J only: "NAME=KIND:SIZES", or "KIND:SIZES" for one input
  bool keep_attributes = true;           // off saves time where nobody looks at Layer::attributes
  std::stop_token stop;
};

// What a reader is given. The bytes are gone once it returns.
struct ModelFile {
  std::string_view bytes;
  std::string path;               // empty for a built-in sample, which has no files beside it
  MappedFile* mapping = nullptr;  // null for a sample
};

// Tells the format by content. Throws Error, with a message that names the file and the cause, and Cancelled.
// The path may be the folder of a Core ML package.
std::shared_ptr<const Model> read_model(const std::string& path, const ReadOptions& options = {});
std::shared_ptr<const Model> read_model_bytes(std::string_view bytes, const ReadOptions& options = {});

}  // namespace shapescope
