#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

namespace shapescope::keras {

// What Keras keeps at the root of an HDF5 file. A text that the file lacks is empty.
struct Hdf5Root {
  std::string model_config;
  std::string keras_version;
  bool has_weights = false;
};

struct StoredWeight {
  std::string path;
  ElementType type = ElementType::kUnknown;
  Integers sizes;
};

bool is_hdf5(std::string_view bytes);

// The HDF5 library can crash or hang on a damaged file, so it runs in a child process with limits on time and memory.
// It sees only these bytes and follows no link. Both functions throw Error and Cancelled.
Hdf5Root read_hdf5_root(std::string_view bytes, const std::stop_token& stop);

// The model's weights without the optimizer's, in the order of the layers where the file tells it. No value is read.
std::vector<StoredWeight> list_hdf5_weights(std::string_view bytes, const std::stop_token& stop);

}  // namespace shapescope::keras
