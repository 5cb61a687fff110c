// RNN, GRU and LSTM, and the quantized LSTM of com.microsoft.
#include "core/formats/onnx/attention_operators.h"
#include "core/ops/recurrent.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::onnx {
namespace {

struct CellActivation {
  std::string_view name;
  Unary function;
  size_t parameter_count = 0;
  // Only where the specification and the runtime agree on them.
  std::array<std::optional<double>, 2> defaults = {};
};

constexpr CellActivation kCellActivations[] = {
    {"sigmoid", Unary::kSigmoid},
    {"tanh", Unary::kTanh},
    {"relu", Unary::kRelu},
    {"softsign", Unary::kSoftsign},
    {"softplus", Unary::kSoftplus},
    {"affine", Unary::kAffine, 2},
    {"scaledtanh", Unary::kScaledTanh, 2},
    {"hardsigmoid", Unary::kHardSigmoid, 2, {0.2, 0.5}},
    {"leakyrelu", Unary::kLeakyRelu, 1, {0.01}},
    {"thresholdedrelu", Unary::kThresholdedRelu, 1},
    {"elu", Unary::kElu, 1, {1.0}},
};

// Each function that has parameters takes the next of each list. Empty if one of them is not known.
std::vector<CellFunction> stated_functions(const Node& node, const ByteList& names, bool is_simple) {
  std::array<std::vector<double>, 2> lists;
  if (node.has("activation_alpha")) lists[0] = node.attribute("activation_alpha")->reals();
  if (node.has("activation_beta")) lists[1] = node.attribute("activation_beta")->reals();
  std::array<size_t, 2> taken{};
  std::vector<CellFunction> functions;
  for (const Bytes name : names) {
    const auto row = ranges::find(kCellActivations, lower_case(name), &CellActivation::name);
    if (row == std::end(kCellActivations)) return {};
    std::array<double, 2> parameters{};
    for (size_t i = 0; i < row->parameter_count; ++i) {
      // The runtime's simple cell has no defaults, and looks its parameters up by direction.
      if (is_simple && (taken[i] != functions.size() || taken[i] >= lists[i].size())) return {};
      const std::optional<double> number = taken[i] < lists[i].size() ? lists[i][taken[i]++] : row->defaults[i];
      if (!number) return {};
      parameters[i] = *number;
    }
    functions.emplace_back(row->function, parameters[0], parameters[1]);
  }
  return functions;
}

void read_cell_functions(const Node& node, Recurrent& layer) {
  const size_t count = layer.cell == RecurrentCell::kLstm ? 3 : layer.cell == RecurrentCell::kGru ? 2 : 1;
  const ByteList names = node.has("activations") ? node.attribute("activations")->texts() : ByteList();
  if (names.empty()) {
    if (count > 1) layer.gate_function = Unary::kSigmoid;
    layer.cell_function = Unary::kTanh;
    return;
  }
  const std::vector<CellFunction> functions = stated_functions(node, names, count == 1);
  if (functions.size() < count * layer.directions) return;
  const auto three_from = [&](size_t first) {
    return std::vector{functions[first], functions[first + (count > 1 ? 1 : 0)], functions[first + count - 1]};
  };
  const std::vector<CellFunction> forward = three_from(0);
  if (count > 1) layer.gate_function = forward[0];
  layer.cell_function = forward[1];
  if (forward[2] != forward[1]) layer.output_function = forward[2];
  if (layer.directions > 1 && three_from(count) != forward) layer.backward_functions = three_from(count);
}

// The weights follow the states in the order of the node's inputs, but for the lengths.
void describe_gate_weights(const Node& node, Recurrent& layer, bool quantized) {
  using enum Gate;
  using Role = GateWeights::Role;
  const std::vector<Gate> gates = layer.cell == RecurrentCell::kLstm ? std::vector{kInput, kOutput, kForget, kCandidate}
                                  : layer.cell == RecurrentCell::kGru ? std::vector{kUpdate, kReset, kCandidate}
                                                                      : std::vector{kCandidate};
  const size_t first = layer.state_count + 1;
  const int64_t axis = quantized ? -1 : -2;
  constexpr int kStacked = GateWeights::kStacked;
  layer.weights = {{Role::kInput, first, gates, axis, kStacked, quantized ? first + 5 : 0},
                   {Role::kRecurrent, first + 1, gates, axis, kStacked, quantized ? first + 7 : 0}};
  if (node.has_input(3)) {
    for (const Role role : {Role::kBias, Role::kRecurrentBias})
      layer.weights.push_back({role, first + 2, gates, -1, kStacked});
  }
  if (node.has_input(4)) layer.skipping = {.operand = first + 3, .by_lengths = true, .gives_zeros = true};
  if (layer.cell == RecurrentCell::kLstm && node.has_input(7))
    layer.weights.push_back({Role::kPeephole, first + 4, {kInput, kOutput, kForget}, -1, kStacked});
}

Operation recurrent_with(Node& node, RecurrentCell cell, bool quantized = false) {
  using enum SequenceAxis;
  const bool is_lstm = cell == RecurrentCell::kLstm;
  const std::string direction = node.text("direction", "forward");
  Recurrent layer{.cell = cell, .directions = direction == "bidirectional" ? 2 : 1, .state_count = is_lstm ? 2U : 1U};
  const std::optional<Integers> weights = node.stored_sizes(1);
  const std::optional<Integers> recurrence = node.stored_sizes(2);
  layer.hidden =
      node.has("hidden_size") || !recurrence || recurrence->empty() ? node.integer("hidden_size") : recurrence->back();
  // The quantized form stores its weights transposed.
  if (weights && weights->size() == 3) layer.in_features = (*weights)[quantized ? 1 : 2];
  if (node.flag("layout")) {
    layer.output_axes = {kBatch, kTime, kDirections, kFeatures};
    layer.state_axes = {kBatch, kDirections, kFeatures};
  } else {
    layer.input_axes = kTimeMajor;
    layer.output_axes = {kTime, kDirections, kBatch, kFeatures};
    layer.state_axes = {kDirections, kBatch, kFeatures};
  }
  if (quantized) {
    node.use({0, 5, 6, 1, 2, 3, 4, 7, 8, 9, 10, 11});
  } else {
    is_lstm ? node.use({0, 5, 6, 1, 2, 3, 4, 7}) : node.use({0, 5, 1, 2, 3, 4});
  }
  describe_gate_weights(node, layer, quantized);
  read_cell_functions(node, layer);
  if (cell == RecurrentCell::kGru)
    layer.reset_gate = node.flag("linear_before_reset") ? ResetGate::kAfter : ResetGate::kBefore;
  layer.backward = direction == "reverse";
  if (is_lstm && node.flag("input_forget")) layer.coupling = Recurrent::Coupling::kForgetFromInput;
  layer.gate_clip = node.real("clip", 0);
  layer.quantizes_inputs = quantized;
  const bool is_defined =
      is_one_of(direction, {"forward", "reverse", "bidirectional"}) && (layer.gate_clip > 0 || !node.has("clip"));
  return is_defined ? Operation(layer) : Operation(layer).shape_only();
}

constexpr OperatorRow kRecurrentOperators[] = {
    {"RNN", [](Node& node) { return recurrent_with(node, RecurrentCell::kRnn); }},
    {"GRU", [](Node& node) { return recurrent_with(node, RecurrentCell::kGru); }},
    {"LSTM", [](Node& node) { return recurrent_with(node, RecurrentCell::kLstm); }},
};

}  // namespace

Operation read_quantized_lstm(Node& node) { return recurrent_with(node, RecurrentCell::kLstm, true); }

OperatorTable recurrent_operators() { return kRecurrentOperators; }

}  // namespace shapescope::onnx
