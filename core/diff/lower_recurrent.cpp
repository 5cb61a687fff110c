// Recurrent layers, which one format has as a layer and another as a loop.
#include <map>

#include "core/diff/lowering.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"

namespace shapescope::diff {
namespace {

Integers ranks_of_letters(std::string_view letters) {
  Integers ranks;
  for (const char letter : letters) ranks.push_back(static_cast<int64_t>(std::string_view("1NTDC").find(letter)));
  return ranks;
}

// The cell that a loop's body has just the parts of. Its wiring is not looked at.
std::optional<Recurrent> cell_in_body(const Inference& inference, const Graph& body) {
  std::map<std::string, int> parts;
  int64_t widest = 0;
  for (const LayerId layer : body.layers) {
    for (const Step& step : inference.model->layers[layer].steps) {
      const Family family = step.operation.family();
      if (const auto* map = step.operation.as<Map>(); map != nullptr && family == Family::kActivation) {
        ++parts[map->function];
      } else if (step.operation.as<Dense>() != nullptr && !step.outputs.empty() && step.outputs[0] != kNoValue) {
        ++parts["dense"];
        widest = std::max(widest, sizes_of(inference.tensor(step.outputs[0])).value_or(Integers{0}).back());
      } else if (family != Family::kArithmetic && family != Family::kReshaping && family != Family::kIndexing &&
                 family != Family::kConstant && family != Family::kQuantization) {
        return std::nullopt;
      }
    }
  }
  using Parts = std::map<std::string, int>;
  if (parts == Parts{{"dense", 2}, {"sigmoid", 3}, {"tanh", 2}})
    return Recurrent{.cell = "lstm", .hidden = widest / 4, .gate_function = "sigmoid", .cell_function = "tanh"};
  if (parts == Parts{{"dense", 2}, {"sigmoid", 2}, {"tanh", 1}})
    return Recurrent{.cell = "gru",
                     .hidden = widest / 3,
                     .gate_function = "sigmoid",
                     .cell_function = "tanh",
                     .reset_gate = "after"};
  for (const char* function : {"tanh", "relu"}) {
    if (parts == Parts{{"dense", 2}, {function, 1}})
      return Recurrent{.cell = "rnn", .hidden = widest, .cell_function = function};
  }
  return std::nullopt;
}

// Looks through the choice by which a mask keeps the state of the step before.
bool is_sum(const Model& model, ValueId value, bool looks_through = true) {
  const LayerId maker = value == kNoValue ? kNoLayer : model.values[value].producer;
  const auto* last = maker == kNoLayer ? nullptr : model.layers[maker].main_step().operation.as<Elementwise>();
  if (last == nullptr) return false;
  const ValueIds& inputs = model.layers[maker].inputs;
  return last->function == "add" ||
         (looks_through && last->function == "where" && inputs.size() == 3 && is_sum(model, inputs[1], false));
}

}  // namespace

// One direction. It takes N×T×C, and gives the sequence as N×T×C and each state as N×1×C.
std::vector<WireId> Lowering::recur(const Recurrent& recurrent, std::vector<WireId> operands, Truth skips_padding) {
  const Integers sizes = *sizes_on(operands[0]);
  Node node{
      .kind = Node::Kind::kRecurrent, .function = recurrent.cell, .layer = layer_, .operands = std::move(operands)};
  node.along = {{0, {1}}, {0, {2}}};
  node.kept = {{0, 0, 0, 0}, {0, 1, 0, 1}, {1, 0, 0, 0}, {2, 0, 0, 0}};
  node.properties = {{"units", std::to_string(recurrent.hidden)}};
  if (!recurrent.gate_function.empty()) node.properties.push_back({"gate activation", recurrent.gate_function});
  if (!recurrent.cell_function.empty()) node.properties.push_back({"activation", recurrent.cell_function});
  if (!recurrent.reset_gate.empty()) node.properties.push_back({"reset gate", recurrent.reset_gate + " the product"});
  if (skips_padding != Truth::kUnknown)
    node.properties.push_back({"padded steps", skips_padding == Truth::kYes ? "skipped" : "computed"});
  const Integers state{sizes[0], 1, recurrent.hidden};
  return canonical_
      .nodes[canonical_.add_node(std::move(node), {Integers{sizes[0], sizes[1], recurrent.hidden}, state, state})]
      .outputs;
}

bool Lowering::lower_recurrent(const Recurrent& recurrent) {
  if (recurrent.directions > 2 || (recurrent.directions == 2 && !recurrent.concatenates)) return false;
  Integers sizes;
  for (const char letter : {'N', 'T', 'C'}) {
    const size_t axis = recurrent.input_axes.find(letter);
    sizes.push_back(axis == std::string::npos ? 1 : input_sizes()[axis]);
  }
  std::vector<WireId> operands{
      regroup(permute(wire_of(input(0)), sorting_order(ranks_of_letters(recurrent.input_axes))), sizes)};
  for (size_t i = 1; i <= recurrent.state_count; ++i) {
    if (is_data(i)) operands.push_back(wire_of(input(i)));
  }
  // A further operand may hold the lengths.
  const Truth skips_padding = implied_mask_of_layer(0) != kNoWire                                      ? Truth::kYes
                              : model_.traits.masks_at_run_time || data_count() > std::ssize(operands) ? Truth::kUnknown
                                                                                                       : Truth::kNo;
  std::vector<WireId> results = recur(recurrent, operands, skips_padding);
  std::vector<Property>& properties = canonical_.nodes.back().properties;
  for (size_t i = 1; i <= recurrent.state_count; ++i) {
    if (input(i) == kNoValue || is_data(i)) continue;
    properties.push_back(constant_property(fmt::format("initial state {}", i), input(i)));
    properties.back().kind = Property::Kind::kOperand;
  }
  // A reader that does not name the activations states them as a setting, unless they are the usual ones.
  if (recurrent.cell_function.empty() && !has_settings_beyond_steps()) {
    properties.push_back({"activation", "tanh"});
    if (recurrent.cell != "rnn") properties.push_back({"gate activation", "sigmoid"});
  }
  if (recurrent.directions == 2) {
    const auto reversed = [&](WireId wire) { return along_axes(wire, {.function = "reverse"}, {1}, true); };
    operands[0] = reversed(operands[0]);
    std::vector<WireId> backward = recur(recurrent, operands, skips_padding);
    backward[0] = reversed(backward[0]);
    for (size_t i = 0; i < results.size(); ++i) {
      Integers both = *sizes_on(results[i]);
      both[2] *= 2;
      results[i] = concatenate({results[i], backward[i]}, 2, both, {});
    }
  }
  for (size_t i = 0; i < std::min(step_->outputs.size(), results.size()); ++i) {
    const std::string& letters = i == 0 ? recurrent.output_axes : recurrent.state_axes;
    const Sizes result = output_sizes(i);
    if (!result || result->size() != letters.size()) continue;
    give(
        unsorted(results[i == 0 && letters.find('T') == std::string::npos ? 1 : i], *result, ranks_of_letters(letters)),
        i);
  }
  return true;
}

// TensorFlow's converter leaves a recurrent layer as a loop over a T×N×C tensor.
bool Lowering::lower_recurrent_loop(const Graph& body) {
  const auto is_mask = [&](ValueId value) {
    return wire_of(value) != kNoWire && inference_.tensor(value).type == ElementType::kBool;
  };
  const bool masked = std::ranges::any_of(step_->inputs, is_mask);
  const auto sequence =
      std::ranges::find_if(step_->inputs, [&](ValueId value) { return wire_of(value) != kNoWire && !is_mask(value); });
  if (data_count() != (masked ? 2 : 1) || sequence == step_->inputs.end() ||
      sizes_on(wires_[*sequence]).value_or(Integers{}).size() != 3)
    return false;
  const std::optional<Recurrent> recurrent = cell_in_body(inference_, body);
  if (!recurrent || recurrent->hidden < 1) return false;
  const Integers sizes = *sizes_on(wires_[*sequence]);
  const std::vector<WireId> results =
      recur(*recurrent, {permute(wires_[*sequence], {1, 0, 2})}, masked ? Truth::kYes : Truth::kNo);
  canonical_.nodes.back().remark =
      fmt::format("the loop is read as a layer of {} cells, as it has just their parts", recurrent->cell);
  for (size_t i = 0; i < std::min(step_->outputs.size(), body.outputs.size()); ++i) {
    const Integers result = output_sizes(i).value_or(Integers{});
    if (input(i) == *sequence) {
      give(wires_[*sequence], i);
    } else if (result == Integers{sizes[0], sizes[1], recurrent->hidden}) {
      give(permute(results[0], {1, 0, 2}), i);
    } else if (result.size() > 1 && count_elements(result) == sizes[1] * recurrent->hidden) {
      // An LSTM's memory is a sum, and its output a product.
      give(results[recurrent->cell == "lstm" && is_sum(model_, body.outputs[i]) ? 2 : 1], i);
    }
  }
  return true;
}

}  // namespace shapescope::diff
