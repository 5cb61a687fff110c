#pragma once

#include "core/formats/read_model.h"

namespace shapescope::tflite {

inline constexpr FormatTraits kTraits{.converted = true, .folds_forward = true, .adds_zero_biases = true};

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

}  // namespace shapescope::tflite
