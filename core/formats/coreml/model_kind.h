#pragma once

#include <string>

#include "core/formats/coreml/message.h"

namespace shapescope::coreml {

// What a model's body is.
struct ModelKind {
  enum class Holds : uint8_t { kNetwork, kProgram, kPipeline, kWrappedPipeline, kNoLayers };
  Message::Tag tag;
  std::string_view name;
  Holds holds = Holds::kNoLayers;
};

inline constexpr Message::Tag kFirstModelKind = 200;

// Throws Error if the model has no body.
ModelKind kind_of(Message model);

}  // namespace shapescope::coreml
