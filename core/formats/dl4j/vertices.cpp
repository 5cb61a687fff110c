#include "core/formats/dl4j/vertices.h"

#include <algorithm>
#include <array>

#include "core/formats/dl4j/layer_classes.h"
#include "core/formats/dl4j/sequence_layers.h"
#include "core/ops/elementwise.h"
#include "core/ops/join.h"
#include "core/ops/normalize.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"
#include "core/ops/slice.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

struct VertexSite {
  Chain& chain;
  const Setting& settings;
  std::span<const TypedValue> others;

  void then(Operation operation) const {
    ValueIds operands;
    for (const TypedValue& other : others) operands.push_back(other.value);
    chain.then(std::move(operation), operands);
  }
  // Its result has other sizes than the image that a flat input remembers.
  void forget_image() const {
    if (chain.type.kind == InputKind::kFlatImage) chain.type = {.kind = InputKind::kFeedForward};
  }
  void require_kind(InputKind kind) const {
    chain.check({.forms = {{axis_letters(kind, chain.type.channels_last), {}}}});
    chain.type = {.kind = kind, .channels_last = chain.type.channels_last};
  }
};

constexpr std::array<std::string_view, 3> kAttentionInputs = {"nInQueries", "nInKeys", "nInValues"};

void add_merge(const VertexSite& site) {
  site.then(Concat{.axis = site.settings.integer("mergeAxis", 1)});
  site.forget_image();
}

void add_elementwise(const VertexSite& site) {
  constexpr std::array<std::string_view, 5> kStored = {"add", "subtract", "product", "average", "max"};
  constexpr std::array kFunctions = {Binary::kAdd, Binary::kSub, Binary::kMul, Binary::kMean, Binary::kMax};
  const size_t index = ranges::find(kStored, site.settings.word("op")) - kStored.begin();
  if (index == kStored.size()) fail("op is '{}', not Add, Subtract, Product, Average or Max", site.settings["op"].text);
  if (kStored[index] == "subtract" && site.others.size() != 1)
    fail("Subtract takes exactly 2 inputs, but gets {}", site.others.size() + 1);
  site.then(Elementwise{.function = kFunctions[index]});
}

void add_subset(const VertexSite& site) {
  const int64_t from = site.settings.integer("from");
  const int64_t to = site.settings.integer("to");
  if (from < 0 || to < from) fail("the subset from {} to {} is empty", from, to);
  site.chain.then(Slice{.starts = {from}, .ends = {to - from + 1}, .axes = {1}, .ends_are_sizes = true}).advice =
      "The subset includes `to`, which counts from 0.";
  site.forget_image();
}

void add_stack(const VertexSite& site) { site.then(StackBatches{site.chain.type.channels_last}); }

void add_unstack(const VertexSite& site) {
  const int64_t parts = site.settings.size("stackSize");
  if (const int64_t from = site.settings.integer("from", 0); from < 0 || from >= parts) {
    fail("there is no part {} in a stack of {}", from, parts);
  }
  site.then(Pattern{.function = "unstack",
                    .signature = "[N, ...] -> [N // stackSize, ...]",
                    .constants = {{"stackSize", {parts}}},
                    .group = Family::kReshaping});
}

void add_reshape(const VertexSite& site) {
  const Integers shape = site.settings.integers("newShape");
  site.then(Reshape{.target = shape});
  site.chain.type = {.kind = kind_of_rank(shape.size())};
}

void add_distance(const VertexSite& site) {
  site.then(
      Pattern{.function = "l2_distance", .signature = "[N, ...], [N, ...] -> [N, 1]", .group = Family::kReduction});
  site.chain.type = {.kind = InputKind::kFeedForward};
}

void add_pool_helper(const VertexSite& site) {
  site.require_kind(InputKind::kImage);
  site.then(Pad{.amounts = {-1, 0, -1, 0}, .axes = {2, 3}});
}

void add_last_step(const VertexSite& site) {
  site.require_kind(InputKind::kRecurrent);
  add_last_time_step(site.chain);
}

void add_duplicate(const VertexSite& site) {
  site.require_kind(InputKind::kFeedForward);
  site.then(Pattern{.function = "duplicate_to_time_series",
                    .signature = fmt::format("[N, C], {} -> [N, C, T]",
                                             site.others[0].type.channels_last ? "[_, T, _]" : "[_, _, T]"),
                    .group = Family::kReshaping});
  site.chain.type = {.kind = InputKind::kRecurrent};
}

void add_preprocessor(const VertexSite& site) {
  const std::optional<Component> preprocessor = component_of(site.settings["preProcessor"]);
  if (!preprocessor) fail("preProcessor is missing");
  add_stored_preprocessor(site.chain, *preprocessor);
}

void add_attention(const VertexSite& site) {
  const Setting& settings = site.settings;
  std::vector<Pattern::Constant> constants;
  for (const std::string_view key : kAttentionInputs) {
    if (settings.integer(key, 0) > 0) constants.push_back({std::string(key), {settings.integer(key)}});
  }
  const bool projects = settings.flag("projectInput", false);
  if (projects) constants.push_back({"nOut", {settings.size("nOut")}});
  site.chain.add_weights(attention_weights(settings, settings.integer("nInQueries", 0), settings.integer("nInKeys", 0),
                                           settings.integer("nInValues", 0)));
  site.then(attention_of(
      settings, {.function = "attention",
                 .signature = fmt::format("[N, nInQueries, T], [N, nInKeys, S], [N, nInValues, S] -> [N, {}, T]",
                                          projects ? "nOut" : "nInValues"),
                 .constants = std::move(constants),
                 .group = Family::kAttention}));
  site.chain.type = {.kind = InputKind::kRecurrent};
}

// Its inputs are the queries, then the keys unless they are the values, then the values.
void add_dot_product_vertex(const VertexSite& site) {
  if (site.others.empty() || site.others.size() > 2)
    fail("it takes 2 or 3 inputs, but gets {}", site.others.size() + 1);
  site.chain.then(dot_product_attention(), {site.others.front().value, site.others.back().value});
  site.forget_image();
}

void add_scale(const VertexSite& site) {
  site.then(Map{.function = Unary::kAffine, .alpha = site.settings.real("scaleFactor", 1)});
}

void add_shift(const VertexSite& site) {
  site.then(Map{.function = Unary::kAffine, .alpha = 1, .beta = site.settings.real("shiftFactor", 0)});
}

void add_l2_normalize(const VertexSite& site) {
  const Integers axes = site.settings.integers("dimension");
  site.then(Normalize{.function = NormFunction::kL2,
                      .axes = axes,
                      .epsilon = site.settings.real("eps", 0),
                      .epsilon_use = Normalize::EpsilonUse::kLeastOfRoot});
  // Without axes, it takes all but the batch together.
  if (axes.empty() && site.chain.type.kind != InputKind::kFeedForward) site.chain.mark_shape_only();
}

void add_reverse(const VertexSite& site) {
  site.require_kind(InputKind::kRecurrent);
  site.then(AlongAxis{.function = AxisFunction::kReverse, .axis = {site.chain.type.first_extent_axis()}});
}

// What of the following layers' input also holds for the vertex's own.
enum class Inherits : uint8_t { kNothing, kKind, kChannels, kAll };

struct VertexClass {
  std::string_view key;
  size_t inputs;  // 0: any number
  InputKind takes;
  Inherits passes;
  void (*add_steps)(const VertexSite& site);
};

constexpr auto kVertexClasses = std::to_array<VertexClass>({
    {"merge", 0, InputKind::kUnknown, Inherits::kKind, add_merge},
    {"elementwise", 0, InputKind::kUnknown, Inherits::kAll, add_elementwise},
    {"subset", 1, InputKind::kUnknown, Inherits::kKind, add_subset},
    {"stack", 0, InputKind::kUnknown, Inherits::kAll, add_stack},
    {"unstack", 1, InputKind::kUnknown, Inherits::kAll, add_unstack},
    {"reshape", 1, InputKind::kUnknown, Inherits::kNothing, add_reshape},
    {"l2", 2, InputKind::kUnknown, Inherits::kNothing, add_distance},
    {"poolhelper", 1, InputKind::kImage, Inherits::kChannels, add_pool_helper},
    {"lasttimestep", 1, InputKind::kRecurrent, Inherits::kChannels, add_last_step},
    {"duplicatetotimeseries", 1, InputKind::kFeedForward, Inherits::kChannels, add_duplicate},
    {"preprocessor", 1, InputKind::kUnknown, Inherits::kNothing, add_preprocessor},
    {"attention", 3, InputKind::kRecurrent, Inherits::kNothing, add_attention},
    {"dotproductattention", 0, InputKind::kRecurrent, Inherits::kNothing, add_dot_product_vertex},
    {"scale", 1, InputKind::kUnknown, Inherits::kAll, add_scale},
    {"shift", 1, InputKind::kUnknown, Inherits::kAll, add_shift},
    {"l2normalize", 1, InputKind::kUnknown, Inherits::kAll, add_l2_normalize},
    {"reversetimeseries", 1, InputKind::kRecurrent, Inherits::kChannels, add_reverse},
});

const VertexClass* find_vertex_class(const Component& vertex) {
  const auto found = ranges::find(kVertexClasses, class_key(vertex.class_name), &VertexClass::key);
  return found == kVertexClasses.end() ? nullptr : &*found;
}

}  // namespace

std::vector<std::string_view> vertex_keys() {
  std::vector<std::string_view> keys(kVertexClasses.size());
  std::ranges::transform(kVertexClasses, keys.begin(), &VertexClass::key);
  return keys;
}

InputType input_of_vertex(const Component& vertex, size_t index, const InputType& next) {
  const VertexClass* const rule = find_vertex_class(vertex);
  if (rule == nullptr) return {};
  if (const std::optional<Component> preprocessor = component_of(vertex.settings["preProcessor"])) {
    return input_of_preprocessor(*preprocessor, next);
  }
  if (rule->key == "attention" && index < kAttentionInputs.size()) {
    return {.kind = rule->takes, .channels = vertex.settings.integer(kAttentionInputs[index], 0)};
  }
  if (rule->key == "dotproductattention") return {.kind = rule->takes, .channels = vertex.settings.integer("nIn", 0)};
  if (rule->passes == Inherits::kKind) {
    return {.kind = next.kind == InputKind::kFlatImage ? InputKind::kFeedForward : next.kind,
            .channels_last = next.channels_last};
  }
  if (rule->passes == Inherits::kAll) return next;
  const bool has_same_channels = rule->passes == Inherits::kChannels && next.kind != InputKind::kFlatImage;
  return {.kind = rule->takes, .channels = has_same_channels ? next.channels : 0};
}

std::string_view steps_source_of(const Component& vertex) {
  if (class_key(vertex.class_name) != "duplicatetotimeseries") return {};
  return vertex.settings["inputName"].text;
}

void add_vertex_steps(Chain& chain, const Component& vertex, std::span<const TypedValue> others) {
  const VertexClass* const rule = find_vertex_class(vertex);
  if (rule == nullptr) return chain.give_up("no rule is known for this vertex, so its shape is unknown");
  const bool copies_steps = rule->add_steps == add_duplicate;
  if (copies_steps && steps_source_of(vertex).empty()) fail("inputName is missing");
  if (const size_t given = others.size() + (copies_steps ? 0 : 1); rule->inputs != 0 && given != rule->inputs) {
    fail("it takes {}, but gets {}", counted(static_cast<int64_t>(rule->inputs), "input"), given);
  }
  rule->add_steps({chain, vertex.settings, others});
}

}  // namespace shapescope::dl4j
