// A mask reaches a softmax as a choice, or as a huge negative number that is added. Either becomes a node that reads
// the scores and the tensor that the mask was made from. A constant mask becomes a property of the softmax.
#include <array>
#include <cmath>

#include "core/diff/lowering.h"

namespace shapescope::diff {
namespace {

constexpr double kLeftOut = -1e9;

// A softmax gives such a score no weight.
bool leaves_out(double added) { return added <= -1e3; }

bool is_gate(double kept, double masked) { return std::abs(kept) < 1e-3 && leaves_out(masked); }

bool only_broadcasts(const Node& node) {
  return node.function == "repeat" && std::ranges::all_of(node.spans, [](const Span& span) { return span.from == 1; });
}

// Whether masking by what the node gives is masking by each of its operands.
bool joins_masks(const Node& node, const Function& added) {
  if (node.kind != Node::Kind::kCombine) return false;
  if (node.function == "add") return added(0) == 0 && same_number(added(2), 2 * added(1), false);
  if (node.function == "or" || node.function == "max") return is_gate(added(0), added(1));
  return (node.function == "and" || node.function == "mul" || node.function == "min") && is_gate(added(1), added(0));
}

// Keras 2 joins masks by stacking them and asking whether all hold. This gives the stack, or null.
const Node* stack_under(const CanonicalGraph& canonical, const Node& node) {
  if (node.kind != Node::Kind::kReduce || node.function != "all" || node.along[0].axes.size() != 1) return nullptr;
  const Node& stack = canonical.source_of(node.operands[0]);
  const bool is_stack = stack.kind == Node::Kind::kConcat && stack.outputs[0] == node.operands[0] &&
                        stack.along[0].axes == node.along[0].axes &&
                        (*canonical.wires[stack.outputs[0]].sizes)[node.along[0].axes[0]] == std::ssize(stack.operands);
  return is_stack ? &stack : nullptr;
}

}  // namespace

struct Lowering::Masks {
  struct Mask {
    WireId wire;
    Integers axes;  // for each of the scores' axes, its own or -1
    double added_for_zero;
    double added_otherwise;
  };
  std::vector<Mask> list;
  Truth fixed = Truth::kNo;
  std::vector<LayerId> steps;  // that make and apply them

  bool are_gates() const {
    return std::ranges::all_of(list, [](const Mask& mask) {
      return is_gate(mask.added_for_zero, mask.added_otherwise) || is_gate(mask.added_otherwise, mask.added_for_zero);
    });
  }
};

WireId Lowering::choose_number(WireId condition, double if_true, double if_false) {
  for (double* number : {&if_true, &if_false}) *number = leaves_out(*number) ? kLeftOut : *number;
  Node node{.function = "choice of two numbers",
            .properties = {{"numbers", setting_text(std::array{if_true, if_false})}},
            .on_truths = [=](double x) { return x != 0 ? if_true : if_false; }};
  return along_axes(condition, std::move(node), {}, false);
}

WireId Lowering::mask_by(WireId scores, WireId condition, bool keeps_if_true) {
  const WireId added = choose_number(condition, keeps_if_true ? 0 : kLeftOut, keeps_if_true ? kLeftOut : 0);
  return combine("add", scores, added, std::max(sizes_on(scores)->size(), sizes_on(condition)->size()));
}

// Unless `is_truth` or its type says so, the operand is added.
WireId Lowering::mask_by_operand(WireId scores, size_t operand, bool is_truth) {
  const size_t rank = sizes_on(scores)->size();
  const Tensor& mask = inference_.tensor(input(operand));
  is_truth = is_truth || mask.type == ElementType::kBool;
  if (is_data(operand)) {
    return is_truth ? mask_by(scores, wire_of(input(operand)), true)
                    : combine("add", scores, wire_of(input(operand)), std::max(rank, input_sizes(operand).size()));
  }
  if (filling(input(operand)) == (is_truth ? 1 : 0)) return scores;
  state_constants(operand, LayerSetting::Role::kCarried);
  return weigh(scores, varying_axes(sizes_of(mask).value_or(Integers{}), rank), false);
}

// Follows a wire back to the tensors that it is made from element by element. `added` is what its values add to the
// scores.
bool Lowering::trace_mask(WireId wire, Integers axes, const Function& added, Masks& masks) const {
  constexpr size_t kMostSteps = 48;
  if (masks.steps.size() > kMostSteps) return false;
  const Node& source = canonical_.source_of(wire);
  const std::optional<Integers> origin_axes = canonical_.axes_at_origin(wire, true);
  Function at_origin = added;
  if (origin_axes) {
    for (int64_t& axis : axes) axis = axis < 0 || (*sizes_on(wire))[axis] == 1 ? -1 : (*origin_axes)[axis];
    at_origin = [&added, affine = arrive(canonical_, wire, {}).affine](double x) { return added(affine(x)); };
    if (canonical_.wires[wire].weighted) masks.fixed = Truth::kYes;
    wire = canonical_.wires[wire].origin;
  }
  const Node* stack = is_gate(at_origin(1), at_origin(0)) ? stack_under(canonical_, source) : nullptr;
  if (origin_axes &&
      (stack != nullptr || source.on_truths || only_broadcasts(source) || joins_masks(source, at_origin))) {
    masks.steps.push_back(source.layer);
    if (source.adds_fixed_mask != Truth::kNo && masks.fixed != Truth::kYes) masks.fixed = source.adds_fixed_mask;
    const Function earlier = [&](double x) { return at_origin(source.on_truths ? source.on_truths(x) : x); };
    return std::ranges::all_of((stack != nullptr ? *stack : source).operands,
                               [&](WireId operand) { return trace_mask(operand, axes, earlier, masks); });
  }
  const auto same =
      std::ranges::find_if(masks.list, [&](const Masks::Mask& mask) { return mask.wire == wire && mask.axes == axes; });
  Masks::Mask& mask = same != masks.list.end() ? *same : masks.list.emplace_back(Masks::Mask{wire, axes, 0, 0});
  mask.added_for_zero += at_origin(0);
  mask.added_otherwise += at_origin(1);
  return true;
}

// If the wire is a sum of scores and masks: the scores, with all that was done to the sum.
std::optional<WireId> Lowering::take_off_mask(WireId wire, Masks& masks) {
  const Node& sum = canonical_.source_of(wire);
  if (sum.kind != Node::Kind::kCombine || (sum.function != "add" && sum.function != "sub")) return std::nullopt;
  const std::optional<Integers> axes = canonical_.axes_at_origin(wire, true);
  for (size_t scores = 0; axes && scores < (sum.function == "add" ? 2U : 1U); ++scores) {
    Masks more = masks;
    more.steps.push_back(sum.layer);
    if (sizes_on(sum.operands[scores]) != sizes_on(sum.outputs[0]) ||
        !trace_mask(sum.operands[1 - scores], *axes, Affine{sum.function == "add" ? 1.0 : -1.0}, more) ||
        !more.are_gates())
      continue;
    masks = std::move(more);
    return canonical_.replay(wire, sum.operands[scores], [](const Wire&) { return true; });
  }
  return std::nullopt;
}

WireId Lowering::softmax(WireId wire, Integers axes) {
  const size_t rank = sizes_on(wire)->size();
  for (int64_t& axis : axes) axis = counted_from_front(axis, rank);
  Masks masks;
  while (const std::optional<WireId> scores = take_off_mask(wire, masks)) wire = *scores;
  for (const LayerId step : masks.steps) set_aside(step, fmt::format("the mask of {}", model_.layers[layer_].name));

  Node node{.function = "softmax"};
  const Node::Kind source = canonical_.source_of(wire).kind;
  if (source == Node::Kind::kProduct || source == Node::Kind::kReduce) {
    std::vector<double> fixed;
    const auto keeps = [&](const Wire& part) {
      if (part.kind != Wire::Kind::kWeighted || part.scales) return true;
      masks.fixed = Truth::kYes;
      for (size_t i = 0; part.by_element && i < part.by_element->size(); ++i) {
        const double added = (*part.by_element)[i].shift;
        fixed.push_back(leaves_out(added) ? kLeftOut : added);
      }
      set_aside(part.layer, fmt::format("the fixed mask or bias of {}", model_.layers[layer_].name));
      return false;
    };
    if (canonical_.wires[wire].weighted) wire = canonical_.replay(wire, canonical_.wires[wire].origin, keeps);
    node.has_fixed_mask = masks.fixed == Truth::kYes;
    if (masks.fixed == Truth::kUnknown) node.remark = "whether its mask has a fixed part cannot be told";
    if (masks.fixed != Truth::kUnknown)
      node.properties = {{"causal mask or fixed bias", node.has_fixed_mask ? "present" : "none"}};
    if (!fixed.empty())
      node.properties.push_back({fmt::format("fixed mask or bias of {} elements", fixed.size()), setting_text(fixed)});
  }
  std::ranges::sort(masks.list, {},
                    [](const Masks::Mask& mask) { return std::pair(std::ranges::count(mask.axes, -1), mask.wire); });
  for (const Masks::Mask& mask : masks.list) {
    // The same number for every element of a row changes no softmax.
    if (std::ranges::all_of(axes, [&](int64_t axis) { return mask.axes[axis] < 0; })) continue;
    Integers sizes;
    for (const int64_t own : mask.axes) sizes.push_back(own < 0 ? 1 : (*sizes_on(mask.wire))[own]);
    wire = combine("mask", wire, as_seen_from(mask.wire, mask.axes, sizes), rank);
    canonical_.nodes.back().layer = masks.steps[0];
    canonical_.nodes.back().properties = {
        {"elements left out", leaves_out(mask.added_for_zero) ? "where the mask is 0" : "where the mask is not 0"}};
  }
  return along_axes(wire, std::move(node), std::move(axes), false);
}

// Whether the step clears the masked elements of a softmax, or the masked steps of the attention that it belongs to.
bool Lowering::only_clears_masked_elements(size_t weights, size_t mask) const {
  if (!is_data(weights) || input_sizes(weights) != output_sizes()) return false;
  const Node& source = canonical_.source_of(wire_of(input(weights)));
  const bool by_steps = source.kind == Node::Kind::kProduct && is_data(mask) && input_sizes(mask).size() > 1 &&
                        input_sizes(mask).back() == 1;
  const Node& softmax = by_steps ? canonical_.source_of(source.operands[0]) : source;
  if (softmax.function != "softmax") return false;
  if (!is_data(mask)) {
    const std::optional<Integers> sizes = sizes_of(inference_.tensor(input(mask)));
    return sizes && count_elements(*sizes) > 1 && softmax.has_fixed_mask;
  }
  const Node& masking = canonical_.source_of(softmax.operands[0]);
  Masks masks;
  const Function as_gate = [](double x) { return x == 0 ? kLeftOut : 0; };
  return masking.function == "mask" &&
         trace_mask(wire_of(input(mask)), all_axes(input_sizes(mask).size()), as_gate, masks) &&
         std::ranges::count(masks.list, canonical_.wires[masking.operands[1]].origin, &Masks::Mask::wire) > 0;
}

// Which of the data a constant condition keeps. Optimizers negate the condition and exchange the two choices.
Property Lowering::fixed_choice(size_t data) const {
  const Tensor& condition = inference_.tensor(input(0));
  if (!condition.elements)
    return {"elements kept by " + model_.values[input(0)].name, data == 1 ? "where it is true" : "where it is false"};
  Scalars kept;
  for (const Scalar& element : *condition.elements)
    kept.emplace_back(Dim((element.number() != 0) == (data == 1) ? 1 : 0));
  return {"elements kept of " + shape_text(condition), setting_text(kept)};
}

bool Lowering::lower_where() {
  const Integers result = *output_sizes();
  if (!is_data(1) && !is_data(2)) {
    const std::optional<double> if_true = filling(input(1));
    const std::optional<double> if_false = filling(input(2));
    if (if_true && if_false) give(tile(choose_number(wire_of(input(0)), *if_true, *if_false), result));
    return if_true && if_false;
  }
  const size_t data = is_data(1) ? 1 : 2;
  const WireId wire = wire_of(input(data));
  if (is_data(3 - data) || input_sizes(data) != result) return false;
  const Node& source = canonical_.source_of(wire);
  const std::optional<double> other = filling(input(3 - data));
  const Integers condition = sizes_of(inference_.tensor(input(0))).value_or(Integers{});
  const bool clears_empty_rows =
      source.function == "softmax" && !condition.empty() &&
      (condition.back() == 1 || (is_data(0) && canonical_.source_of(wire_of(input(0))).function == "is_nan"));
  if (filling(input(0)) == (data == 1 ? 1 : 0)) {
    set_aside(layer_, "leaves the values as they are");
    give(wire);
  } else if (other.value_or(0) == 0 && (clears_empty_rows || only_clears_masked_elements(data, 0))) {
    set_aside(layer_, "clears elements that a mask has left out");
    give(wire);
  } else if (other ? leaves_out(*other) : source.kind == Node::Kind::kProduct) {
    if (!is_data(0)) {
      const Property choice = fixed_choice(data);
      state({.name = choice.name, .value = choice.value, .role = LayerSetting::Role::kCarried});
    }
    give(is_data(0) ? mask_by(wire, wire_of(input(0)), data == 1)
                    : weigh(wire, varying_axes(condition, result.size()), false));
  } else if (other == 0 && is_data(0)) {
    WireId kept = wire_of(input(0));
    const Node& test = canonical_.source_of(kept);
    const bool is_negated = data == 2 && test.function == "not" && test.outputs[0] == kept;
    if (is_negated) {
      set_aside(test.layer, fmt::format("the condition of {}", model_.layers[layer_].name));
      kept = test.operands[0];
    }
    give(combine("mul", wire, data == 1 || is_negated ? kept : apply(kept, {-1, 1}), result.size()));
  } else if (!is_data(0)) {
    Node node = node_of_step(Node::Kind::kOther, "where");
    node.properties = {fixed_choice(data), constant_property("other value", input(3 - data))};
    add_for_step(std::move(node));
  } else {
    return false;
  }
  return true;
}

}  // namespace shapescope::diff
