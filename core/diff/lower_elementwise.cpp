// Steps that work element by element.
#include <cmath>

#include "core/diff/lowering.h"
#include "core/ops/elementwise.h"
#include "core/support/text.h"

namespace shapescope::diff {
namespace {

bool is_commutative(std::string_view function) {
  return is_one_of(function,
                   {"add", "mul", "max", "min", "and", "or", "xor", "equal", "not_equal", "squared_difference"});
}

std::optional<Affine> affine_with(std::string_view function, double number, bool number_first) {
  if (function == "add") return Affine{1, number};
  if (function == "mul") return Affine{number};
  if (function == "sub") return number_first ? Affine{-1, number} : Affine{1, -number};
  if (function == "div" && !number_first) return Affine{1 / number};
  if (function == "pow" && !number_first && number == 1) return Affine{};
  return std::nullopt;
}

// Null unless every element is a number.
std::shared_ptr<const std::vector<Affine>> affines_with(std::string_view function, const Tensor& constant,
                                                        bool constant_first) {
  if (!constant.elements || constant.elements->empty()) return nullptr;
  std::vector<Affine> affines;
  for (const Scalar& element : *constant.elements) {
    const std::optional<double> number = element.number();
    const std::optional<Affine> affine = number ? affine_with(function, *number, constant_first) : std::nullopt;
    if (!affine || std::isnan(*number)) return nullptr;
    affines.push_back(*affine);
  }
  return std::make_shared<const std::vector<Affine>>(std::move(affines));
}

// A clip may be written as its two ends, and a well-known function in two stages.
std::optional<Curve> as_one_curve(const Curve& first, const Curve& second) {
  if (first.name == second.name) return std::nullopt;
  const auto only_caps = [](const Curve& curve) { return curve(-1e6) == -1e6 && curve(1e6) < 1e6; };
  const Function both = [inner = first.core, between = first.after.then(second.before), outer = second.core](double x) {
    return outer(between(inner(x)));
  };
  std::string name = name_of_function(both, "");
  if (name.empty() && second.before.is_identity() && (only_caps(first) || only_caps(second)))
    name = first.name + " and " + second.name;
  if (name.empty()) return std::nullopt;
  Curve curve{first.before, both, second.after, name, first.knees};
  curve.knees.insert(curve.knees.end(), second.knees.begin(), second.knees.end());
  return curve;
}

}  // namespace

Integers varying_axes(const Integers& weights, size_t rank) {
  Integers axes;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 1 && i + rank >= weights.size()) axes.push_back(static_cast<int64_t>(i + rank - weights.size()));
  }
  return axes;
}

std::optional<Affine> affine_of(const Map& map) {
  if (map.function == "affine") return Affine{map.alpha, map.beta};
  if (map.function == "neg") return Affine{-1};
  if (map.function == "scale" && map.alpha != 0) return Affine{map.alpha};
  if (map.function == "shift" && map.alpha != 0) return Affine{1, map.alpha};
  return std::nullopt;
}

bool passes_values(const Operation& operation, const Tensor& input, const Tensor& output) {
  if (operation.as<Cast>() != nullptr)
    return is_float(output.type) || (!is_float(input.type) && output.type != ElementType::kBool) ||
           input.type == output.type;
  if (operation.kind().only_checks) return true;
  const auto* map = operation.as<Map>();
  return map != nullptr &&
         (map->function == "identity" || map->function == "dropout" || operation.family() == Family::kQuantization);
}

WireId Lowering::apply(WireId wire, const Affine& affine) {
  set_aside(layer_,
            affine.is_identity() ? "leaves the values as they are" : "a scaling, compared with those around it");
  return affine.is_identity()
             ? wire
             : canonical_.add_wire(wire, {.kind = Wire::Kind::kAffine, .layer = layer_, .affine = affine});
}

WireId Lowering::weigh(WireId wire, Integers axes, bool scales, std::optional<double> epsilon) {
  set_aside(layer_, "weights that the other model has in a layer nearby");
  return canonical_.add_wire(
      wire,
      {.kind = Wire::Kind::kWeighted, .layer = layer_, .axes = std::move(axes), .scales = scales, .epsilon = epsilon});
}

// The wire without the scalings since its last weights, and those as one.
std::pair<WireId, Wire> Lowering::without_last_affine(WireId wire) {
  constexpr size_t kFarthest = 32;
  Wire taken{.kind = Wire::Kind::kAffine};
  std::vector<Wire> others;
  WireId bare = wire;
  for (size_t seen = 0; seen < kFarthest && canonical_.wires[bare].kind != Wire::Kind::kOutput &&
                        canonical_.wires[bare].kind != Wire::Kind::kWeighted;
       ++seen) {
    const Wire& last = canonical_.wires[bare];
    if (last.kind == Wire::Kind::kAffine) {
      taken.affine = last.affine.then(taken.affine);
      taken.layer = last.layer;
    } else {
      others.push_back(last);
    }
    bare = last.parent;
  }
  if (taken.layer == kNoLayer) return {wire, taken};
  for (; !others.empty(); others.pop_back()) bare = canonical_.add_wire(bare, others.back());
  return {bare, taken};
}

WireId Lowering::add_activation(WireId wire, Curve curve) {
  const auto [bare, taken] = without_last_affine(wire);
  curve.before = taken.affine.then(curve.before);
  Node node{.kind = Node::Kind::kCurve, .function = "activation", .scaled_before_by = taken.layer};
  wire = bare;
  const Node earlier = canonical_.source_of(wire);
  const bool follows = earlier.curve && earlier.outputs[0] == wire && !earlier.joins_two;
  if (std::optional<Curve> both = follows ? as_one_curve(*earlier.curve, curve) : std::nullopt) {
    curve = *std::move(both);
    wire = earlier.operands[0];
    node.scaled_before_by = earlier.scaled_before_by;
    node.joins_two = true;
    set_aside(earlier.layer, fmt::format("completed by {}", model_.layers[layer_].name));
  }
  node.never_negative = std::ranges::all_of(std::initializer_list<double>{-1e4, -3, -1, -0.1, 0.1, 1, 1e4},
                                            [&](double x) { return curve(x) >= 0; });
  node.curve = std::move(curve);
  return along_axes(wire, std::move(node), {}, false);
}

std::optional<Curve> Lowering::curve_of(const Map& map, const Step& step) {
  double ends[] = {map.alpha, map.beta};
  for (size_t i = 1; map.function == "clip" && i < std::min<size_t>(step.inputs.size(), 3); ++i) {
    const std::optional<double> end = step.inputs[i] == kNoValue ? ends[i - 1] : number(step.inputs[i]);
    if (!end) return std::nullopt;
    ends[i - 1] = *end;
  }
  return named_curve(map.function, ends[0], ends[1]);
}

bool Lowering::lower_map(const Map& map) {
  if (!is_data(0)) return false;
  const WireId wire = wire_of(input(0));
  if (const Node& source = canonical_.source_of(wire);
      map.function == "exp" && source.function == "log_softmax" && source.outputs[0] == wire && !source.along.empty()) {
    set_aside(source.layer, fmt::format("completed by {}", model_.layers[layer_].name));
    give(softmax(source.operands[0], source.along[0].axes));
  } else if (const std::optional<Affine> affine = affine_of(map)) {
    give(apply(wire, *affine));
  } else if (const std::optional<Curve> curve = curve_of(map, *step_)) {
    give(add_activation(wire, *curve));
  } else if (map.function == "scale" || map.function == "shift") {
    give(weigh(wire, {}, map.function == "scale"));
  } else {
    return false;
  }
  return true;
}

// Quantizing clips the values, so converters drop an activation that does the same.
void Lowering::lower_quantize() {
  const ElementType type = inference_.tensor(step_->outputs[0]).type;
  const std::optional<double> scale = number(input(1));
  const std::optional<double> zero = input(2) == kNoValue ? 0 : number(input(2));
  const WireId wire = wire_of(input(0));
  if (is_integer(type) && scale && zero) {
    const double count = std::exp2(bits_of(type));
    const double least = (is_unsigned(type) ? 0 : -count / 2) - *zero;
    canonical_.nodes[canonical_.wires[wire].node].clipped_to = {least * *scale, (least + count - 1) * *scale};
  }
  give(wire);
}

WireId Lowering::with_constant(const std::string& function, WireId wire, ValueId constant, bool constant_first) {
  const Tensor& tensor = inference_.tensor(constant);
  const Integers sizes = sizes_of(tensor).value_or(Integers{});
  const Integers result = *output_sizes();
  const Node& source = canonical_.source_of(wire);
  const bool is_bias = function == "add" && !sizes.empty() && source.kind == Node::Kind::kLinear && !source.bias &&
                       source.out_channels == 1;
  std::optional<double> lone = is_bias || function == "prelu" ? std::nullopt : number(constant);
  const double neutral = function == "add" || function == "sub" ? 0 : 1;
  if (tensor.elements &&
      std::ranges::all_of(*tensor.elements, [&](const Scalar& element) { return element.number() == neutral; }))
    lone = neutral;
  // A converter that folds a number into weights leaves no step behind.
  if (lone == neutral && (sizes.empty() || (neutral == 1 && count_elements(sizes) == 1)) &&
      affine_with(function, 2, constant_first))
    canonical_.nodes[canonical_.wires[wire].node].states_scaling = true;

  const Integers own = lined_up(*sizes_on(wire), result.size());
  wire = regroup(wire, own);
  const bool whole_numbers = function == "div" && !is_float(tensor.type) && bits_of(tensor.type) > 16;
  const bool is_affine = affine_with(function, 2, constant_first) && !whole_numbers;
  if (own == result) {
    if (const std::optional<Affine> affine =
            lone && !whole_numbers ? affine_with(function, *lone, constant_first) : std::nullopt)
      return apply(wire, *affine);
    if (is_affine) {
      const bool follows_dense = function == "add" && canonical_.source_of(wire).kind == Node::Kind::kLinear &&
                                 !canonical_.source_of(wire).bias && !canonical_.wires[wire].weighted;
      wire = weigh(wire, varying_axes(sizes, result.size()), neutral == 1 || (constant_first && function == "sub"));
      // A bias counts as weights, however short it is.
      if (!follows_dense) canonical_.wires[wire].by_element = affines_with(function, tensor, constant_first);
      canonical_.coarse = canonical_.coarse || (tensor.elements && bits_of(tensor.type) <= 16 && is_float(tensor.type));
      return wire;
    }
    if (const BinaryFunction at = binary_function(function); at != nullptr && lone) {
      const Function core = [=, fixed = *lone](double x) { return constant_first ? at(fixed, x) : at(x, fixed); };
      return add_activation(
          wire, {.core = core,
                 .name = name_of_function(core, constant_first ? fmt::format("{}({:.4g}, x)", function, *lone)
                                                               : fmt::format("{}(x, {:.4g})", function, *lone)),
                 .knees = {*lone}});
    }
  }
  Node node{.function = function, .layer = layer_, .operands = {wire}};
  for (const int64_t axis : all_axes(result.size())) {
    if (own[axis] == result[axis]) node.kept.push_back({0, axis, 0, axis});
  }
  node.along.push_back({0, varying_axes(sizes, result.size()), false});
  if (constant_first && !is_commutative(function)) node.properties.push_back({"first operand", "a constant"});
  // A constant with several axes has its elements in another order in another layout.
  const bool is_vector = without_ones(sizes).size() <= 1;
  node.properties.push_back(
      lone ? Property{.name = "constant", .value = setting_text(*lone), .kind = Property::Kind::kConstant}
           : constant_property(is_vector ? "constant" : fmt::format("constant {}", shape_from(sizes)), constant));
  if ((function == "equal" || function == "not_equal") && (lone == 0 || lone == 1))
    node.on_truths = [fixed = *lone, equal = function == "equal"](double x) { return (x == fixed) == equal; };
  if (function == "and") node.on_truths = std::identity();
  if (function == "and" && lone != 1) node.adds_fixed_mask = tensor.elements ? Truth::kYes : Truth::kUnknown;
  return add(std::move(node), result);
}

WireId Lowering::combine(const std::string& function, WireId left, WireId right, size_t rank) {
  if (left == right && is_one_of(function, {"and", "or", "max", "min"})) return left;
  Node node{.kind = Node::Kind::kCombine,
            .function = function,
            .layer = layer_,
            .operands = {left, right},
            .commutes = is_commutative(function)};
  Integers sizes(rank, 1);
  for (size_t operand = 0; operand < 2; ++operand) {
    WireId& wire = node.operands[operand];
    const Integers full = lined_up(*sizes_on(wire), rank);
    if (full.size() != sizes.size()) return kNoWire;
    // Some exporters spell out the broadcast.
    const Node& source = canonical_.source_of(wire);
    if (source.function == "repeat" && source.outputs[0] == wire &&
        std::ranges::all_of(source.spans, [](const Span& span) { return span.from == 1; }))
      wire = source.operands[0];
    const Integers own = lined_up(*sizes_on(wire), rank);
    wire = regroup(wire, own);
    for (const int64_t axis : all_axes(sizes.size())) {
      sizes[axis] = std::max(sizes[axis], full[axis]);
      if (own[axis] > 1) node.kept.push_back({0, axis, operand, axis});
    }
  }
  node.never_negative = (function == "add" || function == "mul" || function == "max") && is_never_negative(left) &&
                        is_never_negative(right);
  return add(std::move(node), sizes);
}

bool Lowering::lower_elementwise(const Elementwise& elementwise) {
  const size_t count = step_->inputs.size();
  const std::string function = elementwise.function == "mean" ? "add" : elementwise.function;
  if (std::ranges::count(step_->inputs, kNoValue) > 0) return false;
  if (data_count() > 1 && (lower_formula() || (function == "div" && lower_written_response_norm()))) return true;
  if (function == "where") return count == 3 && lower_where();
  if (!is_data(0) && !is_data(1)) return false;
  if (function == "mask" && is_data(0)) {
    give(mask_by_operand(wire_of(input(0)), 1, false));
    return true;
  }
  for (size_t weights = 0; function == "mul" && count == 2 && weights < 2; ++weights) {
    if (!only_clears_masked_elements(weights, 1 - weights)) continue;
    set_aside(layer_, "clears elements that the mask has left out already");
    give(wire_of(input(weights)));
    return true;
  }
  WireId wire = is_data(0) ? wire_of(input(0)) : with_constant(function, wire_of(input(1)), input(0), true);
  for (size_t i = is_data(0) ? 1 : 2; i < count && wire != kNoWire; ++i) {
    wire = is_data(i) ? combine(function, wire, wire_of(input(i)), output_sizes()->size())
                      : with_constant(function, wire, input(i), false);
  }
  if (wire == kNoWire) return false;
  give(elementwise.function == "mean" ? apply(wire, {1.0 / static_cast<double>(count)}) : wire);
  return true;
}

// (a + b) + c becomes one node, whose operands can be paired in any order. So does a product or a maximum.
bool Lowering::merge_chained_sums(const std::vector<int>& uses) {
  constexpr size_t kMostTerms = 12;
  bool merged_any = false;
  for (const NodeId id : canonical_.live) {
    Node& node = canonical_.nodes[id];
    if (node.kind != Node::Kind::kCombine || !is_one_of(node.function, {"add", "mul", "max", "min", "and", "or"}))
      continue;
    for (size_t operand = 0; operand < 2; ++operand) {
      const WireId wire = node.operands[operand];
      const Node& inner = canonical_.source_of(wire);
      if (inner.kind != node.kind || inner.function != node.function || inner.outputs[0] != wire || uses[wire] != 1 ||
          inner.operands.size() + node.operands.size() > kMostTerms + 1)
        continue;
      std::erase_if(node.kept, [&](const Kept& kept) { return kept.operand == operand; });
      for (Kept kept : inner.kept) {
        kept.operand = kept.operand == 0 ? operand : node.operands.size() + kept.operand - 1;
        node.kept.push_back(kept);
      }
      node.operands[operand] = inner.operands[0];
      node.operands.insert(node.operands.end(), inner.operands.begin() + 1, inner.operands.end());
      set_aside(inner.layer, fmt::format("completed by {}", model_.layers[node.layer].name));
      merged_any = canonical_.rewritten = true;
    }
  }
  return merged_any;
}

// A scaling that every reader of a curve sees is part of that curve.
void Lowering::move_scalings_into_curves(const std::vector<int>& uses) {
  std::vector<bool> sole(canonical_.wires.size());
  for (size_t id = 0; id < sole.size(); ++id) {
    Wire& wire = canonical_.wires[id];
    Node& source = canonical_.nodes[wire.node];
    if (uses[id] == 0 || !source.curve || wire.kind == Wire::Kind::kWeighted) continue;
    sole[id] = wire.parent == kNoWire || (sole[wire.parent] && uses[wire.parent] == 1);
    if (!sole[id] || wire.kind != Wire::Kind::kAffine) continue;
    source.curve->after = source.curve->after.then(wire.affine);
    source.curve->name = name_of_function(*source.curve, source.curve->name);
    source.scaled_after_by = wire.layer;
    wire.affine = {};
  }
}

}  // namespace shapescope::diff
