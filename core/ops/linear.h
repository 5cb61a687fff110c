#pragma once

#include "core/ops/kinds.h"
#include "core/ops/operation.h"

// Operations that are mostly matrix products.
namespace shapescope {

// Operand 2, if any, is added to the product.
struct MatMul {
  static constexpr OperationKind kKind{
      "MatMul", Family::kLinear, "Multiplies M×K by K×N to give M×N. The K must agree, and leading axes broadcast."};
  bool transpose_a = false;
  bool transpose_b = false;
  bool matrices_only = false;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operands: the input, then optionally the weights as out×in and the bias.
struct Dense {
  static constexpr OperationKind kKind{"Dense", Family::kLinear,
                                       "Maps the features on one axis to a new number of features."};
  int64_t out_features = 0;  // 0: from the weights
  int64_t in_features = 0;   // 0: from the weights, or any
  int64_t axis = -1;
  bool bias = false;  // for the parameter count, where no operand holds it

  void infer(Derivation& why) const;
  void fields(Fields& field);
  void complete(Operands operands);
};

struct Einsum {
  static constexpr OperationKind kKind{
      "Einsum", Family::kLinear, "Axes with the same letter must agree; letters missing from the result are summed."};
  std::string equation;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

// Operands: the sequence, then `state_count` optional initial states, then any weights.
// Outputs: the result, then the final states.
// Axes are spelled with N (batch), T (time), C (features), D (directions) and 1.
struct Recurrent {
  static constexpr OperationKind kKind{"Recurrent", Family::kRecurrent,
                                       "Steps through time, turning each step's features into hidden units."};
  OpenKind<RecurrentCell> cell = RecurrentCell::kLstm;
  int64_t hidden = 0;
  int64_t in_features = 0;  // 0: any
  int64_t directions = 1;
  bool concatenates = true;  // whether a result without D has directions * hidden features
  std::string input_axes = "NTC";
  std::string output_axes = "NTC";  // without T, only the last step
  std::string state_axes = "NC";
  size_t state_count = 0;
  int64_t implied_biases = -1;  // bias vectors for each gate where no operands hold the weights; -1 if they do
  // These change no shape, and are empty where the reader does not tell.
  OpenKind<Unary> gate_function;
  OpenKind<Unary> cell_function;
  OpenKind<ResetGate> reset_gate;

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

}  // namespace shapescope
