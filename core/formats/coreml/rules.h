#pragma once

#include "core/ops/classify.h"
#include "core/ops/kinds.h"
#include "core/ops/operation.h"

// The shape rules that no other format has.
namespace shapescope::coreml {

struct MergeFeatures {
  static constexpr OperationKind kKind{
      "MergeFeatures", Family::kReshaping,
      "From rank 4 on, the features are C, H and W together. Below that they are the last axis."};

  void infer(Derivation& why) const;
};

// Up to the rank of operand 1, or without it up to rank 1.
struct TrailingOnes {
  static constexpr OperationKind kKind{
      "TrailingOnes", Family::kReshaping,
      "Appends axes of size 1 where the layer's result would have too few: a scalar is [1]."};

  void infer(Derivation& why) const;
};

// Operands: a matrix product, then its two factors.
struct VectorsAsMatrices {
  static constexpr OperationKind kKind{
      "VectorsAsMatrices", Family::kReshaping,
      "A vector on the left counts as one row, and on the right as one column; both axes stay."};

  void infer(Derivation& why) const;
};

struct ChannelsLast {
  static constexpr OperationKind kKind{"ChannelsLast", Family::kReshaping, "Orders the last three axes as H, W, C."};

  void infer(Derivation& why) const;
};

struct AssumeRank5 {
  static constexpr OperationKind kKind{"AssumeRank5", Family::kReshaping, "Every blob of this network is S×B×C×H×W."};

  void infer(Derivation& why) const;
};

// Operands: a broadcast result, then what went into it. It has no output.
struct WholePlanes {
  static constexpr OperationKind kKind{"WholePlanes", Family::kReshaping,
                                       "Under the rank-5 mapping, H and W stretch together or not at all."};

  void infer(Derivation& why) const;
};

// It has no output.
struct EndWithin {
  static constexpr OperationKind kKind{"EndWithin", Family::kReshaping, "Warns of a slice that ends beyond its axis."};
  int64_t axis = 0;
  int64_t end = 0;

  void infer(Derivation& why) const;
};

struct PadToSize {
  static constexpr OperationKind kKind{"PadToSize", Family::kReshaping,
                                       "Pads each axis that is shorter than the size given for it."};
  Argument sizes;  // two for each axis: the first if the padding goes before, else the second

  void infer(Derivation& why) const;
  void fields(Fields& field) { field("sizes", sizes); }
};

// Operand 0 is the tensor that the positions are in.
struct FromStart {
  static constexpr OperationKind kKind{
      "FromStart", Family::kConstant,
      "Counts a position on each axis from its start; negative ones were from its end."};
  Argument positions;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// The reverse of a Gather. Operands: the data, the indices and the updates.
struct ScatterSlices {
  static constexpr OperationKind kKind{"ScatterSlices", Family::kIndexing,
                                       "Writes a slice for each index along one axis of a copy of the data."};
  int64_t axis = 0;
  OpenKind<ScatterReduction> reduction;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

struct SlidingWindows {
  static constexpr OperationKind kKind{
      "SlidingWindows", Family::kIndexing,
      "Replaces one axis with the places that a window takes along it, and the window."};
  int64_t axis = 0;
  int64_t size = 1;
  int64_t stride = 1;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operands: the images as B×C×H×W, with or without a leading 1, and the boxes as N×1×(4 or 5)×1×1.
struct CropResize {
  static constexpr OperationKind kKind{
      "CropResize", Family::kResize,
      "Cuts each box out of every image and resizes it. A fifth number in a box picks one image."};
  Integers size;
  std::string sampling;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

struct LeaveLoopStep {
  static constexpr OperationKind kKind{"LeaveLoopStep", Family::kControl,
                                       "Ends this step of the loop around it, or the whole loop."};

  void infer(Derivation& /*why*/) const {}
};

// An ML Program's list. Its items all fit one shape, so writing to it changes at most its length.
struct MakeList {
  static constexpr OperationKind kKind{"MakeList", Family::kControl, "Makes a list whose items all fit one shape."};
  ElementType item_type = ElementType::kUnknown;
  Integers item_sizes;  // -1 for any
  Argument length;      // absent if the list can grow

  void infer(Derivation& why) const;
};

struct WriteToList {
  static constexpr OperationKind kKind{"WriteToList", Family::kControl, "Stores items in a list, which may grow."};

  void infer(Derivation& why) const;
};

// Operands: the list and the indices.
struct GatherFromList {
  static constexpr OperationKind kKind{"GatherFromList", Family::kControl, "Stacks one item of a list for each index."};

  void infer(Derivation& why) const;
};

}  // namespace shapescope::coreml
