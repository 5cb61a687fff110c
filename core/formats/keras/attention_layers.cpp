#include <algorithm>
#include <array>

#include "core/formats/keras/translate.h"
#include "core/formats/keras/weight_shapes.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"
#include "core/ops/specialized.h"

namespace shapescope::keras {
namespace {

struct Heads {
  int64_t queries;
  int64_t keys;
  int64_t key_width;
  int64_t value_width;
};

void add_mask(Call& call, Json mask, char role, Pattern& pattern, ValueIds& operands) {
  const ValueIds given = call.operands(mask);
  if (given.empty()) return;
  pattern.attending->operands += role;
  operands.push_back(given[0]);
}

// An axis of a mask has one element for each of `size`, or one for all.
void require_mask_fits(Derivation& why, size_t mask, int64_t axis, const Dim& size, std::string_view what) {
  const Shape& shape = why.shape(mask);
  if (axis >= std::ssize(shape) || axis < -std::ssize(shape)) return;
  const At at{mask, why.axis(axis, shape.size())};
  why.require(at, either(equal(shape[at.axis], size), equal(shape[at.axis], 1)),
              "axis {} of the mask {} is {}, but must be 1 or {}, the number of {}", at.axis, shape, shape[at.axis],
              size, what);
}

// For sequences. `batch` is that of the result.
void require_masks_fit(const Attending& attending, Derivation& why, const Dim& batch) {
  if (why.shape(0).size() != 3) return;
  const Dim& queries = why.size({0, 1});
  const Dim& keys = why.size({1, 1});
  for (size_t mask = 0; mask < attending.operands.size(); ++mask) {
    const char role = attending.operands[mask];
    if ((role != 'M' && role != 'k') || !why.input(mask).shape) continue;
    const size_t rank = why.shape(mask).size();
    if (rank > (role == 'M' ? 4 : 2)) continue;
    if (rank >= (role == 'M' ? 3 : 2)) require_mask_fits(why, mask, 0, batch, "examples");
    require_mask_fits(why, mask, -1, keys, "keys");
    if (role != 'M' || rank < 2) continue;
    // The mask would stretch a single query, and with it the result.
    if (const Dim& rows = why.size({mask, rank - 2}); queries.is(1) && rows.constant().value_or(1) != 1)
      throw TooLittleKnown{};
    if (!queries.is(1)) require_mask_fits(why, mask, -2, queries, "queries");
    if (rank == 4) require_mask_fits(why, mask, 1, attending.heads, "heads");
  }
}

void infer_heads(const Pattern& pattern, Derivation& why) {
  if (why.input(0).shape && why.input(1).shape && why.shape(1).size() == why.shape(0).size())
    require_masks_fit(*pattern.attending, why, why.size({0, 0}));
  pattern.infer(why);
}

// Operands: the queries, values and keys. Their leading axes broadcast, as in any matrix product.
void infer_plain_attention(const Pattern& pattern, Derivation& why) {
  std::array<BroadcastPart, 3> leading{};
  for (size_t i = 0; i < leading.size(); ++i) leading[i] = {i, why.shape_of_at_least(i, 2).size() - 2};
  const auto steps = [&](size_t operand) { return At{operand, leading[operand].rank}; };
  const auto features = [&](size_t operand) { return At{operand, leading[operand].rank + 1}; };
  if (pattern.attending->additive) {
    why.require_pair(features(0), features(2), broadcastable(why.size(features(0)), why.size(features(2))), "pairs");
  } else {
    why.same(features(0), features(2), "pairs");
  }
  why.same(steps(1), steps(2), "pairs");
  why.role(steps(0), AxisRole::kTime);
  Output result = why.output();
  broadcast_axes(why, result, leading, "pairs batches of");
  result.keep(0, steps(0).axis).role(AxisRole::kTime).keep(1, features(1).axis);
  if (result.shape().size() == 3 && leading[1].rank == 1) require_masks_fit(*pattern.attending, why, result.shape()[0]);
  if (why.output_count() < 2) return;
  Output scores = why.output(1);
  broadcast_axes(why, scores, std::array{leading[0], leading[2]}, "pairs batches of");
  scores.keep(0, steps(0).axis).keep(2, steps(2).axis);
}

// Where MultiHeadAttention and GroupQueryAttention take these arguments.
constexpr size_t kScoresPosition = 7;
constexpr size_t kCausalPosition = 9;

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
  const bool causal = call("use_causal_mask", kCausalPosition).flag(false);
  return {.function = causal ? "causal_attention" : "attention",
          .signature = fmt::format("[{0}, _], [{1}, _], [{1}, _] -> [{0}, heads * value_dim], [{2}, heads{3}{4}]",
                                   query_axes, key_axes, shared_axes, query_positions, key_positions),
          .constants = {{"heads", {heads.queries}}, {"key_dim", {heads.key_width}}, {"value_dim", {heads.value_width}}},
          .group = Family::kAttention,
          .multiply_adds = pairs + " * heads * (key_dim + value_dim)",
          .attending = Attending{.axes = shared_axes == "N" ? "NTC" : "",
                                 .heads = heads.queries,
                                 .key_heads = heads.keys,
                                 .causal = causal || call("sliding_window").given(),
                                 .gives_scores = true}};
}

ValueIds attend_with_heads(Call& call, const Heads& heads) {
  // A Sequential or a wrapper passes tensors with no arguments written out.
  const auto tensor = [&](std::string_view name, size_t position) {
    if (position < call.inputs().size()) return call.inputs()[position];
    const ValueIds given = call.operands(call(name, position).json());
    return given.empty() ? kNoValue : given[0];
  };
  const ValueId query = tensor("query", 0);
  const ValueId value = tensor("value", 1);
  ValueId key = tensor("key", 2);
  if (key == kNoValue) key = value;
  if (query == kNoValue || value == kNoValue) fail("it needs a query and a value");
  // Keras 2 saves the shapes that the layer was built for, and takes no other rank.
  for (const auto& [input, name] : {std::pair(query, "query_shape"), {value, "value_shape"}, {key, "key_shape"}}) {
    call.draft().fill_in(input, call.node().entry["config"][name], ElementType::kUnknown);
    if (call.draft().built(input).shape) call.draft().settle_rank(input, call.rank(input));
  }
  const bool bias = call("use_bias").flag(true);
  const auto project = [&](ValueId input, int64_t features, const DenseProjection& projection) {
    const Dense dense{
        .out_features = element_count(shape_from(projection.outputs)).value(), .in_features = features, .bias = bias};
    return call.step(stored_projection(dense, projection), {input});
  };
  const auto width = [&](ValueId input, std::string_view part) {
    return call.built_width(
        input, -1, {.sizes = {WidthWeight::kWidth, WidthWeight::kAnySize, WidthWeight::kAnySize}, .part = part});
  };

  const int64_t query_width = width(query, "query");
  const int64_t key_width = width(key, "key");
  const int64_t value_width = width(value, "value");
  ValueIds operands{project(query, query_width, {"query/kernel", "query/bias", {}, {heads.queries, heads.key_width}}),
                    project(key, key_width, {"key/kernel", "key/bias", {}, {heads.keys, heads.key_width}}),
                    project(value, value_width, {"value/kernel", "value/bias", {}, {heads.keys, heads.value_width}})};
  Pattern pattern = attention_pattern(call, query, heads);
  size_t position = 3;
  for (const auto& [name, role] :
       {std::pair("query_mask", 'q'), {"value_mask", 'k'}, {"key_mask", 'k'}, {"attention_mask", 'M'}})
    add_mask(call, call(name, position++).json(), role, pattern, operands);
  const bool gives_scores = call("return_attention_scores", kScoresPosition).flag(false);
  ValueIds outputs = call.steps(with_rule(std::move(pattern), infer_heads), operands, gives_scores ? 2 : 1);
  const Integers mixed{heads.queries, heads.value_width};
  if (call("use_gate").flag(false)) {
    const ValueId gate =
        call.step(Map{Unary::kSigmoid}, {project(query, query_width, {"gate/kernel", "gate/bias", {}, mixed})});
    outputs[0] = call.step(Elementwise{Binary::kMul}, {outputs[0], gate});
  }
  const Integers sizes = call("output_shape").given() ? call("output_shape").integers() : Integers{query_width};
  if (sizes.empty() || element_count(shape_from(sizes)).value() < 1) throw Untranslatable{};
  outputs[0] = project(outputs[0], call.width(outputs[0], -1),
                       {"attention_output/kernel", "attention_output/bias", mixed, sizes});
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
  const bool scales = call("use_scale").flag(false);
  if (scales && additive)
    operands.push_back(call.weight("scale", {call.built_shape(operands[0])[call.axis_of(operands[0], -1)]}));
  // As operands, scalars would be taken for settings, so the rule lists them.
  std::vector<std::string_view> scalars;
  if (scales && !additive) scalars.emplace_back("scale");
  if (concatenates) scalars.emplace_back("concat_score_weight");
  for (size_t i = 0; i < scalars.size(); ++i)
    operands.push_back(call.draft().add_literal({ElementType::kFloat32, Shape()}));
  Pattern attention{
      .function = additive || concatenates ? "additive_attention" : "dot_product_attention",
      .group = Family::kAttention,
      .attending = Attending{.operands = "QVK" + std::string(operands.size() - 3, 's'),
                             .axes = call.rank(operands[0]) == 3 ? "NTC" : "",
                             .scale = 1,
                             .causal = call("use_causal_mask", 4).flag(false) || call("causal").flag(false),
                             .additive = additive || concatenates,
                             .gives_scores = true}};
  const Json masks = call("mask", 1).json();
  add_mask(call, masks.at(0), 'q', attention, operands);
  add_mask(call, masks.at(1), 'k', attention, operands);
  const auto rule = [=](const Pattern& pattern, Derivation& why) {
    for (const std::string_view name : scalars) why.implied_weight(name, {});
    infer_plain_attention(pattern, why);
  };
  return call.steps(with_rule(std::move(attention), rule), std::move(operands),
                    call("return_attention_scores", 3).flag(false) ? 2 : 1);
}

constexpr auto kAttentionLayers = std::to_array<TranslationRow>({
    {"MultiHeadAttention", multi_head_attention_layer},
    {"GroupedQueryAttention GroupQueryAttention", grouped_query_attention_layer},
    {"Attention AdditiveAttention", plain_attention_layer},
});

}  // namespace

std::span<const TranslationRow> attention_layers() { return kAttentionLayers; }

}  // namespace shapescope::keras
