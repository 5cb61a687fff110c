#include "core/formats/dl4j/layers.h"

#include <algorithm>
#include <array>

#include "core/formats/dl4j/layer_classes.h"
#include "core/support/ranges.h"

namespace shapescope::dl4j {
namespace {

struct Wrapper {
  std::string_view key;
  std::string_view member;
};

constexpr auto kWrappers = std::to_array<Wrapper>({{"frozen", "layer"},
                                                   {"frozenlayerwithbackprop", "underlying"},
                                                   {"maskzero", "underlying"},
                                                   {"bidirectional", "fwd"},
                                                   {"lasttimestep", "underlying"},
                                                   {"timedistributed", "underlying"}});

std::optional<Component> wrapped_by(const Component& layer) {
  const auto wrapper = ranges::find(kWrappers, class_key(layer.class_name), &Wrapper::key);
  if (wrapper == kWrappers.end()) return std::nullopt;
  return component_of(layer.settings[wrapper->member]);
}

std::string advice_for_other_kind(InputKind wanted) {
  if (wanted == InputKind::kImage) {
    return "Nothing says which height and width the values have: state a CNN or CNNFlat input type, or put a "
           "FeedForwardToCnn or RnnToCnn preprocessor before the layer";
  }
  if (wanted == InputKind::kVolume)
    return "State a CNN3D input type, or put a FeedForwardToCnn3D preprocessor before the layer";
  return "State an input type that fits, or put a preprocessor before the layer that makes this one";
}

// GlobalPooling's stored axes tell which kind it was built for.
InputType input_of_global_pooling(const Setting& settings, const InputType& next) {
  const Integers axes = settings.integers("poolingDimensions");
  InputType type{.channels = next.channels};
  if (!settings.flag("collapseDimensions", true)) type.kind = next.kind;
  if (axes.empty()) return type;
  type.kind = kind_of_rank(axes.size() + 2);
  type.channels_last = axes[0] == 1;
  return type;
}

InputType input_of_shape_keeper(std::string_view key, const Setting& settings, const InputType& next) {
  InputType type = next;
  if (key == "loss" && next.kind == InputKind::kUnknown && settings.integer("nIn", 0) > 0) {
    type = {.kind = InputKind::kFeedForward, .channels = settings.integer("nIn")};
  }
  if (key == "batchnormalization" && next.channels == 0)
    type.channels = std::max(settings.integer("nIn", 0), settings.integer("nOut", 0));
  if (key == "groupnormalization" && next.channels == 0) type.channels = settings.integer("nChannels", 0);
  if (const Integers sizes = settings.integers("normalizedShape"); key == "layernormalization") {
    if (sizes.size() == 1 && next.channels == 0) type.channels = sizes[0];
    if (sizes.size() == 3) type = {.kind = InputKind::kImage, .channels = sizes[0], .extents = {sizes[1], sizes[2]}};
  }
  return type;
}

// The channels of a layer whose nIn is something else.
int64_t other_input_channels(std::string_view key, const Setting& settings, const InputType& next) {
  if (key == "embedding") return 1;
  if (key == "dotproductattention") return settings.integer("nIn", 0);
  if (key == "embeddingsequence")
    return settings.flag("inferInputLength", false) ? 0 : settings.integer("inputLength", 1);
  if (key == "spacetodepth") return next.channels / (settings.size("blockSize") * settings.size("blockSize"));
  return settings.integer(key == "capsule" ? "inputCapsules" : "inputChannels", 0);
}

void add_plain_layer(Chain& chain, const Component& layer, bool has_preprocessor, Directions directions) {
  const std::string key = class_key(layer.class_name);
  const LayerClass* const rule = find_layer_class(key);
  if (rule == nullptr || (directions.count > 1 && key != "lstm" && key != "graveslstm" && key != "simplernn")) {
    chain.give_up("no rule is known for this layer, so its shape is unknown");
    return;
  }
  const bool channels_last = has_channels_last(layer.settings, rule->takes) && rule->takes != InputKind::kFeedForward;
  if (!has_preprocessor) insert_preprocessor(chain, rule->family, channels_last);
  if (rule->takes != InputKind::kUnknown) {
    InputCheck::Form form{axis_letters(rule->takes, channels_last), {}};
    if (rule->channels == LayerClass::Channels::kFromNin && !layer.settings["nIn"].is_null()) {
      form.sizes.push_back({'C', "nIn", layer.settings.integer("nIn")});
    }
    chain.check({{form}, advice_for_other_kind(rule->takes)});
    chain.type = {.kind = rule->takes, .channels_last = channels_last};
  }
  rule->add_steps({chain, layer.settings, directions});
}

void add_wrapped_layer(Chain& chain, const Component& layer, bool has_preprocessor, Directions directions) {
  const std::optional<Component> inner = wrapped_by(layer);
  if (!inner) return add_plain_layer(chain, layer, has_preprocessor, directions);
  const std::string key = class_key(layer.class_name);
  const bool channels_last = has_channels_last(layer.settings);
  if (key == "bidirectional") {
    using enum Recurrent::Merge;
    const std::string mode = layer.settings.choice("mode", {"CONCAT", "ADD", "MUL", "AVERAGE"});
    directions = {.count = 2,
                  .merge = mode == "concat" ? kConcat
                           : mode == "add"  ? kSum
                           : mode == "mul"  ? kProduct
                                            : kMean};
  }
  if (key != "timedistributed") {
    add_wrapped_layer(chain, *inner, has_preprocessor, directions);
    if (key == "lasttimestep") add_last_time_step(chain);
    return;
  }
  const InputType sequence{.kind = InputKind::kRecurrent, .channels_last = channels_last};
  chain.check({{{axis_letters(sequence.kind, sequence.channels_last), {}}}, advice_for_other_kind(sequence.kind)});
  const ValueId whole = chain.result();
  chain.then(TimeIntoBatch{sequence.channels_last, {}});
  chain.type = {.kind = InputKind::kFeedForward};
  add_wrapped_layer(chain, *inner, true, directions);
  chain.then(TimeOutOfBatch{sequence.channels_last}, {whole});
  chain.type = sequence;
}

}  // namespace

std::string layer_name_of(const Component& layer) {
  const std::string& name = layer.settings["layerName"].text;
  const std::optional<Component> inner = wrapped_by(layer);
  return name.empty() && inner ? layer_name_of(*inner) : name;
}

std::string layer_title(const Component& layer) {
  const std::optional<Component> inner = wrapped_by(layer);
  return inner ? fmt::format("{}({})", layer.class_name, layer_title(*inner)) : std::string(layer.class_name);
}

InputType input_of_layer(const Component& layer, const InputType& next) {
  const std::string key = class_key(layer.class_name);
  const Setting& settings = layer.settings;
  if (const std::optional<Component> inner = wrapped_by(layer)) {
    InputType type = input_of_layer(*inner, next);
    if (key != "timedistributed") return type;
    return {.kind = InputKind::kRecurrent, .channels_last = has_channels_last(settings), .channels = type.channels};
  }
  const LayerClass* const rule = find_layer_class(key);
  if (rule == nullptr) return {};
  if (key == "einsumdense") return input_of_einsum(settings, next);
  if (rule->family == LayerFamily::kGlobalPooling) return input_of_global_pooling(settings, next);
  if (rule->takes == InputKind::kUnknown && rule->channels == LayerClass::Channels::kKept)
    return input_of_shape_keeper(key, settings, next);
  InputType type{.kind = std::max(rule->takes, InputKind::kFeedForward), .extents = settings.integers("inputSize")};
  type.channels_last = type.kind != InputKind::kFeedForward && has_channels_last(settings);
  if (rule->channels == LayerClass::Channels::kFromNin) {
    type.channels = settings.integer("nIn", 0);
  } else if (rule->channels == LayerClass::Channels::kOther) {
    type.channels = other_input_channels(key, settings, next);
    type.holds_tokens = key == "embeddingsequence";
  } else if (next.kind == type.kind || next.kind == InputKind::kUnknown || key == "repeatvector") {
    type.channels = next.channels;
  }
  return type;
}

void add_layer_steps(Chain& chain, const Component& layer, bool has_preprocessor) {
  add_wrapped_layer(chain, layer, has_preprocessor, {});
}

}  // namespace shapescope::dl4j
