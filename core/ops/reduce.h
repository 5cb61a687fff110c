#pragma once

#include "core/ops/kinds.h"
#include "core/ops/operation.h"

namespace shapescope {

struct Reduce {
  static constexpr OperationKind kKind{"Reduce", Family::kReduction,
                                       "Collapses the chosen axes, which become 1 or disappear."};
  enum class Over : uint8_t {
    kListedOrAll,         // no axes means all
    kListed,              // no axes means none
    kSpaceChannelsFirst,  // global pooling: axes 2 and up
    kSpaceChannelsLast,   // global pooling: all but the first and the last
  };
  OpenKind<ReduceFunction> function;
  Argument axes;
  bool keep_axes = true;
  Over over = Over::kListedOrAll;

  void infer(Derivation& why) const;
  void fields(Fields& field);
  Family family() const { return over >= Over::kSpaceChannelsFirst ? Family::kPooling : Family::kReduction; }
};

// Outputs: the values and their indices.
struct TopK {
  static constexpr OperationKind kKind{"TopK", Family::kReduction, "Keeps k entries along one axis."};
  Argument k;
  int64_t axis = -1;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

}  // namespace shapescope
