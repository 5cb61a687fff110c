#include <algorithm>

#include "core/formats/keras/translate.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"

namespace shapescope::keras {
namespace {

struct Heads {
  int64_t queries;
  int64_t keys;
  int64_t key_width;
  int64_t value_width;
};

void add_masks(const Call& call, std::string_view name, std::string_view roles, Pattern& pattern, ValueIds& operands) {
  const ValueIds masks = call.tensors(call(name));
  for (size_t i = 0; i < std::min(masks.size(), roles.size()); ++i) {
    pattern.attending->operands += roles[i];
    operands.push_back(masks[i]);
  }
}

// Operands: the projected queries, keys and values. Outputs: the mixed values and the scores.
Pattern attention_pattern(const Call& call, ValueId query, const Heads& heads) {
  const int64_t rank = call.rank(query);
  Integers attended = call("attention_axes").integers();
  for (int64_t& axis : attended) axis = call.axis_of(query, axis);
  std::string query_axes = "N";
  std::string key_axes = "N";
  std::string shared_axes = "N";
  std::string query_positions;
  std::string key_positions;
  std::string pairs = "N";
  for (int64_t axis = 1; axis < rank - 1; ++axis) {
    const std::string number = rank == 3 ? "" : std::to_string(axis);
    const std::string own = (rank == 3 ? "T" : "q") + number;
    query_axes += ", " + own;
    pairs += " * " + own;
    if (attended.empty() || std::ranges::find(attended, axis) != attended.end()) {
      key_axes += ", S" + number;
      query_positions += ", " + own;
      key_positions += ", S" + number;
      pairs += " * S" + number;
    } else {
      key_axes += ", " + own;
      shared_axes += ", " + own;
    }
  }
  return {.function = call("use_causal_mask").flag(false) ? "causal_attention" : "attention",
          .signature = fmt::format("[{0}, _], [{1}, _], [{1}, _] -> [{0}, heads * value_dim], [{2}, heads{3}{4}]",
                                   query_axes, key_axes, shared_axes, query_positions, key_positions),
          .constants = {{"heads", {heads.queries}}, {"key_dim", {heads.key_width}}, {"value_dim", {heads.value_width}}},
          .group = Family::kAttention,
          .multiply_adds = pairs + " * heads * (key_dim + value_dim)",
          .attending = Attending{.axes = shared_axes == "N" ? "NTC" : "",
                                 .heads = heads.queries,
                                 .key_heads = heads.keys,
                                 .causal = call("use_causal_mask").flag(false) || call("sliding_window").given()}};
}

ValueIds attend_with_heads(Call& call, const Heads& heads) {
  // A Sequential or a wrapper passes tensors with no arguments written out.
  const auto tensor = [&](std::string_view name, size_t position) {
    if (position < call.inputs().size()) return call.inputs()[position];
    const ValueIds given = call.tensors(call(name));
    return given.empty() ? kNoValue : given[0];
  };
  const ValueId query = tensor("query", 0);
  const ValueId value = tensor("value", 1);
  const ValueId key = tensor("key", 2) == kNoValue ? value : tensor("key", 2);
  if (query == kNoValue || value == kNoValue) fail("it needs a query and a value");
  const auto project = [&](ValueId input, int64_t width) {
    return call.step(
        Dense{.out_features = width, .in_features = call.width(input, -1), .bias = call("use_bias").flag(true)},
        {input});
  };

  ValueIds operands{project(query, heads.queries * heads.key_width), project(key, heads.keys * heads.key_width),
                    project(value, heads.keys * heads.value_width)};
  Pattern pattern = attention_pattern(call, query, heads);
  for (const auto& [name, role] :
       {std::pair("query_mask", "q"), {"value_mask", "k"}, {"key_mask", "k"}, {"attention_mask", "M"}})
    add_masks(call, name, role, pattern, operands);
  ValueIds outputs = call.steps(std::move(pattern), operands, call("return_attention_scores").flag(false) ? 2 : 1);
  if (call("use_gate").flag(false)) {
    const ValueId gate = call.step(Map{"sigmoid"}, {project(query, heads.queries * heads.value_width)});
    outputs[0] = call.step(Elementwise{"mul"}, {outputs[0], gate});
  }
  const Integers sizes =
      call("output_shape").given() ? call("output_shape").integers() : Integers{call.width(query, -1)};
  const int64_t features = element_count(shape_from(sizes)).value();
  if (features < 1) throw Untranslatable{};
  outputs[0] = project(outputs[0], features);
  if (sizes.size() > 1) {
    outputs[0] = call.step(Reshape{.target = sizes, .kept_axes = call.rank(query) - 1}, {outputs[0]});
  }
  return outputs;
}

ValueIds multi_head_attention_layer(Call& call) {
  const int64_t count = call("num_heads").count();
  const int64_t key_width = call("key_dim").count();
  return attend_with_heads(call, {count, count, key_width, call("value_dim").count(key_width)});
}

ValueIds grouped_query_attention_layer(Call& call) {
  const int64_t width = call("head_dim").count();
  return attend_with_heads(call, {call("num_query_heads").count(), call("num_key_value_heads").count(), width, width});
}

ValueIds plain_attention_layer(Call& call) {
  // Many tutorials define a layer of their own with this name.
  call("use_scale").required();
  const bool additive = call.class_name() == "AdditiveAttention";
  const bool concatenates = call("score_mode").word("dot") == "concat";
  ValueIds operands{call.input(0), call.input(1), call.input(call.model_inputs().size() > 2 ? 2 : 1)};
  if (call("use_scale").flag(false)) {
    operands.push_back(
        call.weight("scale", {additive ? call.built_shape(operands[0])[call.axis_of(operands[0], -1)] : Dim(1)}));
  }
  if (concatenates) operands.push_back(call.weight("concat_score_weight", {1}));
  Pattern attention{
      .function = additive || concatenates ? "additive_attention" : "dot_product_attention",
      .signature = "[..., T, key_dim], [..., S, value_dim], [..., S, key_dim] -> [..., T, value_dim], [..., T, S]",
      .group = Family::kAttention,
      .attending = Attending{.operands = "QVK" + std::string(operands.size() - 3, 's'),
                             .axes = call.rank(operands[0]) == 3 ? "NTC" : "",
                             .scale = 1,
                             .causal = call("use_causal_mask").flag(false) || call("causal").flag(false),
                             .additive = additive || concatenates}};
  add_masks(call, "mask", "qk", attention, operands);
  return call.steps(attention, std::move(operands), call("return_attention_scores").flag(false) ? 2 : 1);
}

constexpr auto kAttentionLayers = std::to_array<Row>({
    {"MultiHeadAttention", multi_head_attention_layer},
    {"GroupedQueryAttention GroupQueryAttention", grouped_query_attention_layer},
    {"Attention AdditiveAttention", plain_attention_layer},
});

}  // namespace

std::span<const Row> attention_layers() { return kAttentionLayers; }

}  // namespace shapescope::keras
