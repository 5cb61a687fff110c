// Masks that a file does not show as operands.
#include "core/diff/lowering.h"
#include "core/ops/gather.h"

namespace shapescope::diff {

// Keras hands an embedding's mask from layer to layer, and a file need not show it.
void Lowering::pass_implied_mask_on(const Layer& layer) {
  if (layer.steps.empty() || layer.inputs.empty() || layer.outputs.empty()) return;
  if (const auto* embedding = layer.steps[0].operation.as<Embedding>(); embedding != nullptr && embedding->masks_zero) {
    const WireId tokens = wire_of(layer.inputs[0]);
    if (tokens != kNoWire && sizes_on(tokens).value_or(Integers{}).size() == 2)
      implied_masks_[layer.outputs[0]] = tokens;
    return;
  }
  const auto has_mask = [&](ValueId value) { return implied_masks_.contains(value); };
  const auto masked = std::ranges::find_if(layer.inputs, has_mask);
  if (masked == layer.inputs.end()) return;
  if (layer.mask_flow == MaskFlow::kFromAllInputs) {
    const bool certain = std::ranges::all_of(layer.inputs, has_mask);
    if (!certain && !rewrites_) return;
    canonical_.rewritten = canonical_.rewritten || !certain;
  } else if (layer.mask_flow == MaskFlow::kDropped || masked != layer.inputs.begin()) {
    return;
  }
  implied_masks_[layer.outputs[0]] = implied_masks_.at(*masked);
}

WireId Lowering::implied_mask_of_layer(size_t input) const {
  const ValueIds& inputs = model_.layers[step_layer_].inputs;
  const auto found = implied_masks_.find(input < inputs.size() ? inputs[input] : kNoValue);
  return found == implied_masks_.end() ? kNoWire : found->second;
}

// Keras's average over time counts only the steps that are not masked.
bool Lowering::lower_masked_mean() {
  const WireId tokens = implied_mask_of_layer(0);
  const Integers sizes = input_sizes();
  if (tokens == kNoWire || sizes.size() != 3 || sizes_on(tokens) != Integers{sizes[0], sizes[1]}) return false;
  const WireId counts = along_axes(tokens, {.function = "not_equal", .properties = {{"constant", "0"}}}, {}, false);
  const WireId mask = regroup(counts, Integers{sizes[0], sizes[1], 1});
  const WireId total = reduce(combine("mul", wire_of(input(0)), mask, 3), "sum", {1});
  give(combine("div", total, reduce(mask, "sum", {1}), 3));
  return true;
}

}  // namespace shapescope::diff
