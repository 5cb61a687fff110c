#pragma once

#include "core/ops/operation.h"

namespace shapescope {

// Outputs: the best label, and a dictionary of scores.
struct Classify {
  static constexpr OperationKind kKind{"Classify", Family::kOther,
                                       "Pairs each score with a label, and picks the best."};
  int64_t labels = 0;
  ElementType label_type = ElementType::kString;
  size_t batch_axes = 0;

  void infer(Derivation& why) const;
};

}  // namespace shapescope
