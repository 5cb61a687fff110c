#pragma once

#include "core/analysis/trace.h"

namespace shapescope {

struct Blame {
  std::string text;          // "They parted at pool3, where 31 // 2 drops a row."; empty if there is nothing to add
  LayerId cause = kNoLayer;  // the layer that the text names
  Trace path;                // from there to the error
  std::vector<Edit> edits;   // those without which the layer would not fail
};

// Follows an error's axes upstream to where they went wrong. Where there are edits, it infers again without them.
Blame blame(const Inference& inference, const Diagnostic& error);
// One for each diagnostic. Each walks the whole model, so those of warnings and of all but the first errors are empty.
std::vector<Blame> blames_of(const Inference& inference, const std::stop_token& stop = {});

}  // namespace shapescope
