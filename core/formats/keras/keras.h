#pragma once

#include "core/formats/read_model.h"

namespace shapescope::keras {

inline constexpr FormatTraits kTraits{.converted = false};

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

}  // namespace shapescope::keras
