#pragma once

#include "core/ops/operation.h"

// TensorFlow's tensor lists, which carry a loop's results, as in a recurrent layer converted with an open length.
// A list is a sequence of optional tensors, since its items have no shape of their own until one is written.
// An `item_shape` lists sizes with -1 for an open one, or is the scalar -1 for an open rank.
namespace shapescope::tflite {

struct ReserveList {
  static constexpr OperationKind kKind{"ReserveList", Family::kControl, "Makes a list of items yet to be written."};
  Argument item_shape;
  Argument length;

  void infer(Derivation& why) const;
};

// Operand 0 is a tensor.
struct ListOfRows {
  static constexpr OperationKind kKind{"ListOfRows", Family::kControl,
                                       "Makes a list with one item for each index of the first axis."};

  void infer(Derivation& why) const;
};

// Operands: the list and the item, or several items along the first axis.
struct WriteListItem {
  static constexpr OperationKind kKind{"WriteListItem", Family::kControl, "Puts a tensor into a list."};
  Argument positions;  // absent: after the last item
  bool several = false;
  bool grows = false;  // a position past the end lengthens the list

  void infer(Derivation& why) const;
};

struct ResizeList {
  static constexpr OperationKind kKind{"ResizeList", Family::kControl, "Gives a list another length."};
  Argument length;  // absent: one item shorter

  void infer(Derivation& why) const;
};

// Operand 0 is the list.
struct ReadList {
  static constexpr OperationKind kKind{"ReadList", Family::kControl,
                                       "Gives one item of a list, or several as one tensor."};
  enum class Gives : uint8_t { kItem, kStacked, kGathered, kJoined };
  Gives gives = Gives::kItem;
  Argument item_shape;
  size_t positions = 1;  // the operand that says which, for one item or gathered ones
  int64_t length = -1;   // that a stacked list must have; -1 for any

  void infer(Derivation& why) const;
};

}  // namespace shapescope::tflite
