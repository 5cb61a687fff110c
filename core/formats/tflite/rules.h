#pragma once

#include "core/graph/model.h"
#include "core/ops/kinds.h"
#include "core/ops/window.h"

// The shape rules that no other format needs.
namespace shapescope::tflite {

// What a fully connected layer does to its input first. Operands: the input and the weights.
struct Rows {
  static constexpr OperationKind kKind{"Rows", Family::kReshaping,
                                       "Cuts the input into rows as long as those of the weights."};

  void infer(Derivation& why) const;
};

// Operands: a transposed convolution's image, its weights with the filters first, and the shape stated for its output.
// Gives that shape.
struct TransposedFits {
  static constexpr OperationKind kKind{
      "TransposedFits", Family::kOther,
      "The plain convolution of the stated output must give the input's sizes, with the same batch."};
  Window window;

  void infer(Derivation& why) const;
};

// Operands: the start, the limit and the step.
struct StrictRange {
  static constexpr OperationKind kKind{
      "StrictRange", Family::kConstant,
      "Counts from a start up to, but not including, a limit, which must lie in the step's direction."};

  void infer(Derivation& why) const;
};

// Operands: the data, the segment of each row, and optionally the number of segments.
struct Segments {
  static constexpr OperationKind kKind{
      "Segments", Family::kReduction,
      "Combines the rows that share a segment number, giving one row for each segment."};
  ReduceFunction function = ReduceFunction::kSum;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operand 0 is the values, and operand 1 lists the result's sizes.
struct ScatterInto {
  static constexpr OperationKind kKind{"ScatterInto", Family::kIndexing,
                                       "Places values in a new tensor whose shape is given."};
  std::string function;
  bool looks_up_rows = false;  // the last listed size gives way to the shape of one row of the values

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operands: the data and the update.
struct UpdateSlice {
  static constexpr OperationKind kKind{"UpdateSlice", Family::kIndexing,
                                       "Overwrites a block of the data, which keeps its shape."};

  void infer(Derivation& why) const;
};

struct BroadcastSizes {
  static constexpr OperationKind kKind{"BroadcastSizes", Family::kConstant,
                                       "Takes two lists of sizes, and gives the shape that they broadcast to."};

  void infer(Derivation& why) const;
};

struct Dilate {
  static constexpr OperationKind kKind{"Dilate", Family::kReshaping,
                                       "Moves the elements of each axis apart, and fills the gaps."};
  Argument dilations;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// A pool that slides over every axis.
struct ReduceWindow {
  static constexpr OperationKind kKind{"ReduceWindow", Family::kPooling, "Slides a window over every axis."};
  OpenKind<ReduceFunction> function;
  Argument kernel;
  Argument strides;
  Argument dilations;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// StableHLO's gather. Operands: the data and the indices.
struct GatherSlices {
  static constexpr OperationKind kKind{
      "GatherSlices", Family::kIndexing,
      "Takes a slice for each start index; the slices' axes stand among those of the indices."};
  Integers offset_axes;
  Integers collapsed_axes;
  Integers slice_sizes;
  int64_t index_axis = 0;
  int64_t index_length = 0;  // how many coordinates that axis holds

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operands: the number of the branch, then the inputs of each.
struct Switch {
  static constexpr OperationKind kKind{
      "Switch", Family::kControl, "Runs one of several branches. If the choice is open, gives what holds for all."};
  std::vector<GraphId> branches;

  void infer(Derivation& why) const;
};

}  // namespace shapescope::tflite
