#pragma once

#include "core/analysis/trace.h"

namespace shapescope {

struct Blame {
  std::string text;          // "They parted at pool3, where 31 // 2 drops a row."; empty if there is nothing to add
  LayerId cause = kNoLayer;  // the layer that the text names
  Trace path;                // from there to the error
};

// Follows an error's axes upstream to where they went wrong.
Blame blame(const Inference& inference, const Diagnostic& error);

}  // namespace shapescope
