#pragma once

#include <stop_token>

#include "core/graph/model.h"

namespace shapescope {

class ByteSource;
class MappedFile;
class ZipFolder;

struct ReadOptions {
  std::vector<std::string> input_types;  // DL4J only: "NAME=KIND:SIZES", or "KIND:SIZES" for one input
  bool keep_attributes = true;           // off saves time where nobody looks at Layer::attributes
  bool keep_settings = false;            // `diff` and `run` demand it: see core/graph/settings.h
  std::stop_token stop;
  // The signature or function to read. Without one, the default, or else the one that has `input_names`.
  std::string entry_point;
  std::vector<std::string> input_names;
  bool locate_weights = true;  // off saves time where nobody reads Value::weight
  // Python text only: the bindings that the code is followed for, as "NAME=DIMS" or "DIMS", and "SYMBOL=N".
  std::vector<std::string> input_shapes;
  std::vector<std::string> symbol_values;
};

// What a reader is given. The bytes are gone once it returns, and it follows core/support/os/paging.h.
struct ModelFile {
  std::string_view bytes;
  std::string path;               // empty unless the files beside it are on disk
  MappedFile* mapping = nullptr;  // null unless the bytes are a file on disk
  ZipFolder* archive = nullptr;   // the files beside it, where it came out of a zip archive
  // The same bytes, for the weights to be read from later. Null unless ReadOptions::locate_weights is set.
  std::shared_ptr<const ByteSource> source;
};

// Tells the format by content. Throws Error, with a message that names the file and the cause, and Cancelled.
// The path may be the folder of a Core ML package or a Keras model, or a zip archive that holds one model.
std::shared_ptr<const Model> read_model(const std::string& path, const ReadOptions& options = {});
std::shared_ptr<const Model> read_model_bytes(std::string_view bytes, const ReadOptions& options = {});

}  // namespace shapescope
