#pragma once

#include "core/formats/read_model.h"

namespace shapescope::dl4j {

inline constexpr FormatTraits kTraits{.masks_at_run_time = true};

// A FormatReader of read_model.cpp.
bool recognizes(std::string_view bytes);

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options);

}  // namespace shapescope::dl4j
