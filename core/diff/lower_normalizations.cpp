// Normalizations. Those that are written out in steps of arithmetic alone are in lower_formula.cpp.
#include <cmath>

#include "core/diff/lowering.h"
#include "core/ops/elementwise.h"

namespace shapescope::diff {

bool Lowering::lower_normalize(const Normalize& normalize, WireId wire) {
  Integers sizes = *sizes_on(wire);
  const std::string& function = normalize.function;
  const int64_t channel = counted_from_front(normalize.axis, sizes.size());
  if (channel < 0 || channel >= std::ssize(sizes)) return false;
  if (function == "batch") {
    give(weigh(wire, {channel}, true, normalize.epsilon));
    return true;
  }
  if (function == "lrn") {
    give(normalize_response(wire, channel, normalize));
    return true;
  }
  Integers axes = normalize.axes;
  const bool by_channel = function == "instance" || function == "group";
  if (function == "group" && normalize.groups > 0) {
    sizes[channel] /= normalize.groups;
    sizes.insert(sizes.begin() + channel, normalize.groups);
    wire = regroup(wire, sizes);
  }
  if (by_channel || axes.empty()) {
    axes = all_axes(sizes.size());
    const bool trailing = function == "layer" || function == "rms";
    std::erase_if(axes, [&](int64_t axis) {
      return by_channel ? axis == 0 || axis == channel : trailing ? axis < channel : axis != channel;
    });
  }
  const std::string name = function == "rms" || function == "l2" ? function + " normalization" : "standardization";
  wire = along_axes(
      wire, {.kind = Node::Kind::kStandardize, .function = name, .epsilon = function == "l2" ? 0 : normalize.epsilon},
      axes, false);
  give(wire);
  return true;
}

// ONNX Runtime fuses a bias, a shortcut and a normalization. Output 3 is the sum.
bool Lowering::lower_normalized_sum(const Normalize& normalize) {
  if (input(1) == kNoValue || data_count() != (is_data(1) ? 2 : 1)) return false;
  std::array terms = {wire_of(input(0)), wire_of(input(1))};
  for (WireId& term : std::span(terms).first(data_count())) {
    const Node& source = canonical_.source_of(term);
    if (input(normalize.function == "layer" ? 4 : 3) != kNoValue && source.kind == Node::Kind::kLinear && !source.bias)
      term = weigh(term, {std::ssize(*sizes_on(term)) - 1}, false);
  }
  const WireId sum = is_data(1) ? combine("add", terms[0], terms[1], input_sizes().size())
                                : with_constant("add", terms[0], input(1), false);
  if (sum == kNoWire || !lower_normalize(normalize, sum)) return false;
  give(sum, 3);
  return true;
}

// It also fuses the embeddings of words, segments and positions. Output 1 stands for the mask, and output 2 is the sum.
bool Lowering::lower_normalized_embeddings(const Normalize& normalize) {
  WireId sum = kNoWire;
  for (const auto& [indices, table] : {std::pair(0U, 2U), {1U, 4U}, {8U, 3U}}) {
    if (input(table) == kNoValue) continue;
    const Sizes rows = sizes_of(inference_.tensor(input(table)));
    if (!rows || (is_data(indices) && input_sizes(indices) != input_sizes())) return false;
    if (!is_data(indices) && sum == kNoWire) return false;
    if (!is_data(indices)) {
      sum = weigh(sum, {1, 2}, false);
      continue;
    }
    const WireId embedded = add({.function = "embedding",
                                 .layer = layer_,
                                 .operands = {wire_of(input(indices))},
                                 .kept = {{0, 0, 0, 0}, {0, 1, 0, 1}},
                                 .along = {{}},
                                 .properties = {{"table", to_string(shape_from(*rows))}}},
                                output_sizes());
    sum = sum == kNoWire ? embedded : combine("add", sum, embedded, 3);
  }
  if (sum == kNoWire || !lower_normalize(normalize, sum)) return false;
  if (is_data(7) && output_sizes(1)) implied_masks_[step_->outputs[1]] = wire_of(input(7));
  give(sum, 2);
  return true;
}

WireId Lowering::normalize_response(WireId wire, int64_t axis, const Normalize& normalize) {
  const Normalize::Response& response = normalize.response;
  const auto rounded = [](double number) { return fmt::format("{:.3g}", number); };
  Node node{.function = "response normalization",
            .properties = {{"channels summed", std::to_string(response.size)},
                           {"factor of the sum", rounded(response.factor)},
                           {"power", rounded(response.power)},
                           {"bias", rounded(response.bias)}}};
  return along_axes(wire, std::move(node), {axis}, true);
}

// PyTorch writes it as x / (bias + factor * a pool over the channels of x * x) ^ power.
bool Lowering::lower_written_response_norm() {
  if (!is_data(0) || !is_data(1) || input_sizes(0) != input_sizes(1)) return false;
  const WireId wire = wire_of(input(0));
  const Node& power = canonical_.source_of(wire_of(input(1)));
  if (!power.curve || power.outputs[0] != wire_of(input(1))) return false;
  const Node& pool = canonical_.source_of(power.operands[0]);
  if (pool.function != "average pool" || pool.spans.size() != 1 || pool.fill != "zeros") return false;
  const Node& square = canonical_.source_of(pool.operands[0]);
  const std::optional<Integers> axes = canonical_.axes_at_origin(pool.operands[0]);
  if (!axes || !square.curve || square.curve->name != "square" || square.operands[0] != wire) return false;
  const Span& span = pool.spans[0];
  const Affine& line = power.curve->before;
  const double exponent = std::log2(power.curve->core(2));
  if ((*axes)[span.axis] < 0 || span.from != span.to || span.window.pad_before != span.window.kernel / 2 ||
      !same_number(power.curve->core(7), std::pow(7, exponent), false))
    return false;
  const Normalize normalize{
      .response = {span.window.kernel, line.scale / static_cast<double>(span.window.kernel), exponent, line.shift}};
  for (const LayerId part : {square.layer, pool.layer, power.layer})
    set_aside(part, fmt::format("a step of what {} completes", model_.layers[layer_].name));
  give(normalize_response(wire, (*axes)[span.axis], normalize));
  return true;
}

}  // namespace shapescope::diff
