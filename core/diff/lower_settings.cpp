// What a layer computes beyond the node that stands for it: its settings, and the small constants that it reads.
#include <array>
#include <cctype>
#include <unordered_set>

#include "core/diff/lowering.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/source.h"
#include "core/support/text.h"

namespace shapescope::diff {
namespace {

using Role = LayerSetting::Role;

// A constant that is the same throughout is one number, however it is stored.
std::optional<std::string> constant_text(const Tensor& tensor) {
  if (!tensor.elements) return std::nullopt;
  const Scalars& elements = *tensor.elements;
  if (elements.empty()) return "0";
  return setting_text(std::ranges::count(elements, elements[0]) == std::ssize(elements) ? Scalars{elements[0]}
                                                                                        : elements);
}

std::string operand_name(size_t index) { return fmt::format("input {}", index + 1); }

// Letters in the order in which they first appear.
std::string plain_equation(std::string equation) {
  std::erase(equation, ' ');
  std::string seen;
  for (char& letter : equation) {
    if (std::isalpha(static_cast<unsigned char>(letter)) == 0) continue;
    if (seen.find(letter) == std::string::npos) seen += letter;
    letter = static_cast<char>('a' + seen.find(letter));
  }
  return equation;
}

// Indices fit in 32 bits, whatever their type.
bool narrows(ElementType from, ElementType to) {
  if (from == to || from == ElementType::kBool || bits_of(from) == 0 || bits_of(to) == 0) return false;
  if (is_float(to)) return bits_of(to) < 32 || (is_float(from) && bits_of(to) < bits_of(from));
  return bits_of(to) < std::min(bits_of(from), 32) || (is_unsigned(to) && !is_unsigned(from));
}

// What an operation has besides its listed parameters.
std::vector<Property> unlisted_parameters(const Operation& operation) {
  const auto number = [](auto value) { return std::to_string(static_cast<int64_t>(value)); };
  if (const auto* resize = operation.as<Resize>()) {
    constexpr std::array kAspects = {"stretch", "not larger", "not smaller"};
    return {{"aspect ratio", kAspects[static_cast<size_t>(resize->aspect)]}};
  }
  if (const auto* slice = operation.as<Slice>()) {
    return {{"masks", to_string(Integers{slice->open_starts, slice->open_ends, slice->single_elements, slice->new_axes,
                                         slice->ellipsis})}};
  }
  if (const auto* reshape = operation.as<Reshape>()) return {{"meaning of a size of 0", number(reshape->zero)}};
  if (const auto* reduction = operation.as<Reduce>()) return {{"meaning of no axes", number(reduction->over)}};
  if (const auto* along = operation.as<AlongAxis>())
    return {{"exclusive", number(along->exclusive)}, {"backwards", number(along->backwards)}};
  if (const auto* recurrent = operation.as<Recurrent>()) return {{"order of the axes", recurrent->input_axes}};
  return {};
}

// A body that is never run, to the letter: "0 1: ADD(0 1) -> 2; gives 2".
std::string outline_of(const Model& model, const Graph& body) {
  std::unordered_map<ValueId, size_t> numbers;
  const auto listed = [&](const ValueIds& values) {
    std::vector<std::string> parts;
    for (const ValueId value : values) {
      const Tensor* constant = value == kNoValue ? nullptr : model.values[value].constant.get();
      parts.push_back(constant != nullptr ? "[" + constant_text(*constant).value_or("") + "]"
                                          : std::to_string(numbers.try_emplace(value, numbers.size()).first->second));
    }
    return join(parts, " ");
  };
  std::string text = listed(body.inputs) + ":";
  for (const LayerId id : body.layers) {
    const Layer& layer = model.layers[id];
    text += fmt::format(" {}({})", layer.op, listed(layer.inputs));
    for (const LayerSetting& setting : settings_of(model, id))
      text += fmt::format(" {}={}", setting.name, setting.value);
    text += fmt::format(" -> {};", listed(layer.outputs));
  }
  return text + " gives " + listed(body.outputs);
}

}  // namespace

bool is_folded(const Tensor& tensor) {
  return tensor.elements && std::ranges::all_of(*tensor.elements, &Scalar::has_value);
}

Property Lowering::constant_property(std::string name, ValueId value) const {
  const std::optional<std::string> text = constant_text(inference_.tensor(value));
  return {.name = std::move(name), .value = text.value_or(""), .kind = Property::Kind::kConstant};
}

// The operands that no parameter shows. One that is left out counts as 0.
void Lowering::add_operand_properties(const Operation& operation, Node& node) const {
  constexpr size_t kMostTested = 16;
  std::vector<const Tensor*> operands = inference_.operands_of(*step_);
  const std::vector<Parameter> listed = operation.parameters(operands);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i] == nullptr) continue;
    Property property{
        .name = operand_name(i), .value = "computed", .kind = Property::Kind::kOperand, .is_computed = is_data(i)};
    if (!is_data(i)) {
      const Tensor* whole = operands[i];
      Tensor blank = *whole;
      blank.elements = nullptr;
      operands[i] = &blank;
      const bool is_listed = i < kMostTested && !std::ranges::equal(listed, operation.parameters(operands), {},
                                                                    &Parameter::value, &Parameter::value);
      operands[i] = whole;
      property.value = is_listed ? "" : constant_text(*whole).value_or("");
    }
    node.properties.push_back(std::move(property));
  }
  for (Property& property : unlisted_parameters(operation)) node.properties.push_back(std::move(property));
}

void Lowering::state(LayerSetting setting) { stated_[step_layer_].settings.push_back(std::move(setting)); }

void Lowering::state_constants(size_t first, LayerSetting::Role role) {
  for (size_t i = first; i < step_->inputs.size(); ++i) {
    if (input(i) == kNoValue || is_data(i)) continue;
    if (const std::optional<std::string> text = constant_text(inference_.tensor(input(i))))
      state({.name = operand_name(i), .value = *text, .role = role});
  }
}

void Lowering::state_rounding(const Operation& operation) {
  const ElementType to = inference_.tensor(step_->outputs[0]).type;
  if (operation.as<Cast>() != nullptr && narrows(inference_.tensor(input(0)).type, to))
    state({"type that it rounds to", std::string(name_of(to)), "none", Role::kPrecision});
  if (operation.family() != Family::kQuantization) return;
  for (const auto& [index, name] : {std::pair(1U, "scale"), {2U, "zero point"}}) {
    if (input(index) == kNoValue) continue;
    if (const std::optional<std::string> text = constant_text(inference_.tensor(input(index))))
      state({name, *text, "0", Role::kPrecision});
  }
}

// Square weights fit either way round. Converters that transpose weights give them another name.
void Lowering::state_order_of_weights(const Operation& operation) {
  const size_t index = is_data(0) ? 1 : 0;
  const auto* product = operation.as<MatMul>();
  const auto* einsum = operation.as<Einsum>();
  if (input(index) == kNoValue || (product == nullptr && einsum == nullptr)) return;
  const bool transposed = product != nullptr && (index == 0 ? product->transpose_a : product->transpose_b);
  state({.name = fmt::format("use of the {} weights {}", shape_text(inference_.tensor(input(index))),
                             model_.values[input(index)].name),
         .value = einsum != nullptr ? plain_equation(einsum->equation)
                  : transposed      ? "transposed"
                                    : "as stored",
         .role = Role::kCarried});
}

// A result that is known speaks for itself, except in a body, where it may be that of one step of a loop.
void Lowering::state_recipe(size_t index) {
  const Family family = step_->operation.family();
  const bool is_known = std::ranges::all_of(
      step_->outputs, [&](ValueId value) { return value == kNoValue || is_folded(inference_.tensor(value)); });
  if (is_known && !in_open_body_) return;
  std::vector<LayerSetting>& recipe = stated_[step_layer_].recipe;
  const Operation operation = inference_.operation_of(step_layer_, index);
  const bool only_regroups =
      family == Family::kReshaping && operation.as<Transpose>() == nullptr && operation.as<Pad>() == nullptr;
  if (only_regroups || (operation.as<Constant>() != nullptr && !is_known)) return;
  const Role role =
      family == Family::kQuantization || operation.as<Cast>() != nullptr ? Role::kPrecision : Role::kCarried;
  recipe.push_back({.name = "operation", .value = std::string(operation.kind().name), .role = role});
  for (const Parameter& parameter : operation.parameters(inference_.operands_of(*step_)))
    recipe.push_back({.name = parameter.name, .value = parameter.value, .usual = "0", .role = role});
  for (size_t i = 0; i < step_->inputs.size(); ++i) {
    if (input(i) == kNoValue) continue;
    if (const std::optional<std::string> text = constant_text(inference_.tensor(input(i))))
      recipe.push_back({.name = operand_name(i), .value = *text, .role = role});
  }
}

void Lowering::state_constant_results(GraphId graph) {
  const Graph& body = model_.graphs[graph];
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    const ValueId value = body.outputs[i];
    if (value == kNoValue) continue;
    const std::optional<std::string> text =
        wires_[value] != kNoWire ? "computed" : constant_text(inference_.tensor(value));
    if (text) state({.name = fmt::format("result {} of {}", i + 1, body.name), .value = *text, .role = Role::kCarried});
  }
}

// A shape rule has no use for some inputs, such as the offsets of a deformable convolution, or for a reduction's body.
void Lowering::lower_unread_inputs(LayerId id) {
  const Layer& layer = model_.layers[id];
  if (layer.steps.empty() || layer.family() == Family::kControl) return;
  for (const GraphId graph : layer.subgraphs)
    state(
        {.name = model_.graphs[graph].name, .value = outline_of(model_, model_.graphs[graph]), .role = Role::kCarried});
  if (layer.steps[0].inputs == layer.inputs) return;
  std::unordered_set<ValueId> read;
  for (const Step& step : layer.steps) read.insert(step.inputs.begin(), step.inputs.end());
  std::vector<WireId> further;
  for (size_t i = 0; i < layer.inputs.size(); ++i) {
    const ValueId value = layer.inputs[i];
    if (value == kNoValue || read.contains(value)) continue;
    if (wires_[value] == kNoWire) {
      if (const std::optional<std::string> text = constant_text(inference_.tensor(value)))
        state({.name = operand_name(i), .value = *text, .role = Role::kPrecision});
    } else if (inference_.tensor(value).type != ElementType::kBool) {  // masks are followed on their own
      further.push_back(wires_[value]);
    }
  }
  for (const ValueId value : layer.outputs) {
    if (further.empty() || wire_of(value) == kNoWire) continue;
    const Sizes sizes = sizes_on(wires_[value]);
    Node node{.function = "use of further inputs", .layer = layer_, .operands = {wires_[value]}, .along = {{}}};
    for (const int64_t axis : all_axes(sizes ? sizes->size() : 0)) node.kept.push_back({0, axis, 0, axis});
    for (const WireId wire : further) {
      node.along.push_back({node.operands.size(), all_axes(sizes_on(wire) ? sizes_on(wire)->size() : 0)});
      node.operands.push_back(wire);
    }
    wires_[value] = add(std::move(node), sizes);
  }
}

// A layer goes to the node that it makes or follows. If that was merged into another, or if the layer only makes a
// constant, it goes where its first reader does.
void Lowering::attach_settings() {
  std::vector<bool> live(canonical_.nodes.size());
  std::vector<NodeId> read_by(model_.values.size(), kNoNode);
  for (const NodeId id : canonical_.live) {
    live[id] = true;
    if (canonical_.nodes[id].kind == Node::Kind::kOutput) read_by[canonical_.nodes[id].value] = id;
  }
  const auto node_of = [&](const Step& step) {
    for (const ValueId value : step.outputs) {
      if (value == kNoValue || read_by[value] == kNoNode) continue;
      const bool stands = wires_[value] != kNoWire && live[canonical_.wires[wires_[value]].node];
      return stands ? canonical_.wires[wires_[value]].node : read_by[value];
    }
    return kNoNode;
  };
  const auto mark = [&](const ValueIds& values, NodeId node) {
    for (const ValueId value : values) {
      if (value != kNoValue && node != kNoNode) read_by[value] = node;
    }
  };
  std::vector<bool> is_result(model_.values.size());
  for (const Graph& graph : model_.graphs) {
    for (const ValueId value : graph.outputs) {
      if (value != kNoValue) is_result[value] = true;
    }
  }
  // A stored tensor is compared where it is used if it is small. A larger one holds weights, unless it is a result.
  const auto is_compared_whole = [&](ValueId value) {
    if (value == kNoValue || inference_.tensor(value).elements) return false;
    const ElementType type = inference_.tensor(value).type;
    return is_result[value] || type == ElementType::kInt64 || type == ElementType::kString;
  };
  canonical_.stated.resize(canonical_.nodes.size());
  for (auto id = lowered_.rbegin(); id != lowered_.rend(); ++id) {
    const Layer& layer = model_.layers[*id];
    NodeId last = kNoNode;
    for (auto step = layer.steps.rbegin(); step != layer.steps.rend(); ++step) {
      const NodeId node = node_of(*step);
      mark(step->inputs, node);
      if (last == kNoNode) last = node;
    }
    if (last == kNoNode) continue;
    const NodeId main = node_of(layer.main_step());
    for (const ValueId value : layer.inputs) {
      if (value != kNoValue && read_by[value] == kNoNode) read_by[value] = last;
    }
    for (const GraphId graph : layer.subgraphs) mark(model_.graphs[graph].outputs, last);
    Stated& stated = stated_[*id];
    const std::span<const LayerSetting> own = settings_of(model_, *id);
    if (layer.main_step().operation.as<Constant>() == nullptr || std::ranges::any_of(layer.outputs, is_compared_whole))
      stated.settings.insert(stated.settings.begin(), own.begin(), own.end());
    if (stated.carries_data || !stated.settings.empty() || !stated.recipe.empty())
      canonical_.stated[main == kNoNode ? last : main].push_back(std::move(stated));
  }
  for (std::vector<Stated>& list : canonical_.stated) std::ranges::reverse(list);
}

void Lowering::note_stored_types() {
  const auto note = [&](ElementType type) {
    if (type != ElementType::kInt32 && type != ElementType::kInt64 && type != ElementType::kBool)
      canonical_.stored_types.insert(type);
  };
  for (const Value& value : model_.values) {
    if (value.constant) note(value.constant->type);
  }
  for (const ValueId value : model_.main().inputs) note(inference_.tensor(value).type);
  canonical_.coarse = canonical_.coarse || canonical_.stored_types.contains(ElementType::kFloat16) ||
                      canonical_.stored_types.contains(ElementType::kBfloat16);
}

}  // namespace shapescope::diff
