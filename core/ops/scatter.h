#pragma once

#include "core/ops/operation.h"

namespace shapescope {

// Operands: the data, the indices and the updates.
struct ScatterElements {
  static constexpr OperationKind kKind{"ScatterElements", Family::kIndexing,
                                       "Writes one element for each index into a copy of the data."};
  int64_t axis = 0;
  std::string reduction = "none";  // or "add", "mul", "min", "max"

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

}  // namespace shapescope
