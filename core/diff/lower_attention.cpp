// Attention, which one format has as a layer and another writes out. Its tensors are N×heads×steps×width here.
#include <cmath>

#include "core/diff/lowering.h"
#include "core/ops/pattern.h"

namespace shapescope::diff {

// A dense layer along the last axis.
WireId Lowering::project(WireId wire, int64_t width, bool bias) {
  Integers sizes = *sizes_on(wire);
  Node node{.kind = Node::Kind::kLinear,
            .function = "linear",
            .layer = layer_,
            .operands = {wire},
            .along = {{0, {std::ssize(sizes) - 1}}},
            .properties = {{"groups", "1"}, {"output channels", std::to_string(width)}},
            .bias = bias,
            .out_channels = width};
  for (const int64_t axis : all_axes(sizes.size() - 1)) node.kept.push_back({0, axis, 0, axis});
  sizes.back() = width;
  return add(std::move(node), sizes);
}

// Of two tensors whose last axes are summed over.
WireId Lowering::multiply(WireId left, WireId right) {
  Integers sizes = *sizes_on(left);
  const auto last = std::ssize(sizes) - 1;
  Node node{.kind = Node::Kind::kProduct,
            .function = "matrix product",
            .layer = layer_,
            .operands = {left, right},
            .commutes = true};
  node.along = {{0, {last}}, {1, {last}}};
  for (const int64_t axis : all_axes(last)) {
    node.kept.push_back({0, axis, 0, axis});
    node.kept.push_back({0, axis == last - 1 ? last : axis, 1, axis});
  }
  sizes[last] = (*sizes_on(right))[last - 1];
  return add(std::move(node), sizes);
}

WireId Lowering::additive_scores(WireId queries, WireId keys, bool scaled) {
  const auto with_axis = [&](WireId wire, int64_t axis) {
    Integers sizes = *sizes_on(wire);
    sizes.insert(sizes.begin() + axis, 1);
    return regroup(wire, sizes);
  };
  const WireId steps = with_axis(queries, 3);
  WireId terms = add_activation(combine("add", steps, with_axis(keys, 2), 5), *named_curve("tanh", 0, 0));
  if (scaled) terms = weigh(terms, {4}, true);
  Integers sizes = *sizes_on(terms);
  sizes.pop_back();
  return regroup(reduce(terms, "sum", {4}), sizes);
}

std::optional<WireId> Lowering::by_heads(WireId wire, const Attending& attending, int64_t heads) {
  const size_t rank = sizes_on(wire)->size();
  if (rank == 4 && attending.axes == "NHTC") return wire;
  if (rank == 4 && attending.axes == "NTHC") return permute(wire, {0, 2, 1, 3});
  if (rank < 3 || (rank > 3 && attending.axes != "NTC") || heads < 1) return std::nullopt;
  const Integers all = *sizes_on(wire);
  wire = regroup(wire, Integers{all[0], count_elements(all) / all[0] / all.back(), all.back()});
  if (attending.axes == "NCT") wire = permute(wire, {0, 2, 1});
  if (attending.projected > 0) wire = project(wire, attending.projected, input(2) != kNoValue && !is_data(2));
  const Integers sizes = *sizes_on(wire);
  if (sizes[2] % heads != 0) return std::nullopt;
  return permute(regroup(wire, Integers{sizes[0], sizes[1], heads, sizes[2] / heads}), {0, 2, 1, 3});
}

// Nothing if the step reads a tensor whose part is not known, such as a cache.
std::optional<WireId> Lowering::with_masks(WireId scores, const Attending& attending) {
  const Integers all = *sizes_on(scores);
  // A mask that no operand gives comes with Keras's values, which are its second input.
  WireId implied = implied_mask_of_layer(1);
  if (attending.causal) scores = weigh(scores, {2, 3}, false);
  for (size_t i = 0; i < step_->inputs.size(); ++i) {
    const char role = i < attending.operands.size() ? attending.operands[i] : '_';
    if (is_data(i) && (role == '_' || role == 's')) return std::nullopt;
    if (input(i) == kNoValue || (role != 'k' && role != 'M' && role != 'm')) continue;
    if (implied_masks_.contains(input(i)) && !is_data(i)) {
      implied = implied_masks_.at(input(i));
      continue;
    }
    if (!is_data(i) || role == 'm') {
      scores = mask_by_operand(scores, i, role != 'm');
      continue;
    }
    Integers sizes = input_sizes(i);
    if (role == 'k' && sizes.size() == 2) sizes.insert(sizes.begin() + 1, 1);
    if (sizes.size() == 3) sizes.insert(sizes.begin() + 1, 1);
    sizes = lined_up(sizes, all.size());
    if (!std::ranges::equal(sizes, all, [](int64_t own, int64_t full) { return own == full || own == 1; }))
      return std::nullopt;
    scores = mask_by(scores, regroup(wire_of(input(i)), sizes), true);
  }
  if (implied != kNoWire && sizes_on(implied) == Integers{all[0], all[3]})
    scores = mask_by(scores, regroup(implied, Integers{all[0], 1, 1, all[3]}), true);
  return sizes_on(scores) == all ? std::optional(scores) : std::nullopt;
}

bool Lowering::lower_attention(const Attending& attending) {
  std::vector<WireId> parts;
  for (const char letter : {'Q', 'K', 'V'}) {
    const size_t operand = std::min(attending.operands.find(letter), attending.operands.find('X'));
    const int64_t heads = letter == 'Q' || attending.key_heads == 0 ? attending.heads : attending.key_heads;
    const std::optional<WireId> part =
        is_data(operand) ? by_heads(wire_of(input(operand)), attending, heads) : std::nullopt;
    if (!part) return false;
    parts.push_back(*part);
  }
  const Integers queries = *sizes_on(parts[0]);
  for (WireId& part : std::span(parts).subspan(1)) {
    Integers sizes = *sizes_on(part);
    const int64_t own_heads = std::exchange(sizes[1], queries[1]);
    if (sizes[0] != queries[0] || queries[1] % own_heads != 0) return false;
    part = own_heads == 1 ? tile(part, sizes) : repeat_each(part, 1, queries[1]);
  }
  const Integers keys = *sizes_on(parts[1]);
  if (queries[3] != keys[3] || keys[2] != (*sizes_on(parts[2]))[2]) return false;

  const size_t scale = attending.operands.find('s');
  const bool learns_scale = scale != std::string::npos;
  // With a single weight, Keras's additive scores are another formula.
  if (attending.additive && learns_scale && sizes_of(inference_.tensor(input(scale))) != Integers{keys[3]})
    return false;
  WireId scores = attending.additive ? additive_scores(parts[0], parts[1], learns_scale) : multiply(parts[0], parts[1]);
  const auto is_unscaled = [&](WireId wire) { return arrive(canonical_, wire, {}).affine.is_identity(); };
  canonical_.nodes[canonical_.wires[scores].node].states_scaling =
      attending.scale == 1 && !learns_scale && !attending.additive && is_unscaled(parts[0]) && is_unscaled(parts[1]);
  if (learns_scale && !attending.additive) scores = weigh(scores, {}, true);
  scores = apply(scores, {attending.scale != 0 ? attending.scale : 1 / std::sqrt(static_cast<double>(keys[3]))});
  const std::optional<WireId> masked = with_masks(scores, attending);
  if (!masked) return false;

  const WireId weights = softmax(*masked, {3});
  WireId result = multiply(weights, permute(parts[2], {0, 1, 3, 2}));
  if (input_sizes().size() == 3 || attending.axes != "NHTC") result = permute(result, {0, 2, 1, 3});
  if (input_sizes().size() == 3) {
    result = regroup(result, Integers{queries[0], queries[2], queries[1] * sizes_on(result)->back()});
    if (attending.output_width > 0) result = project(result, attending.output_width, false);
    if (attending.axes == "NCT") result = permute(result, {0, 2, 1});
  }
  const auto fits = [&](WireId wire, size_t output) {
    return output_sizes(output) && count_elements(*output_sizes(output)) == count_elements(*sizes_on(wire));
  };
  const bool gives_scores = step_->outputs.size() == 2 && attending.gives_scores && fits(weights, 1);
  if (!fits(result, 0) || (!gives_scores && (output_sizes(1) || output_sizes(3)))) return false;
  give(result);
  if (gives_scores) give(weights, 1);
  return true;
}

}  // namespace shapescope::diff
