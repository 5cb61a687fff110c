#include "core/formats/dl4j/preprocessors.h"

#include <algorithm>
#include <array>

#include "core/ops/elementwise.h"
#include "core/ops/reshape.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

// A preprocessor between two input types.
struct Conversion {
  std::string_view name;
  InputKind from;
  InputKind to;
  std::string_view reason;
};

constexpr auto kConversions = std::to_array<Conversion>({
    {"FeedForwardToCnn", InputKind::kFeedForward, InputKind::kImage, "a flat image goes into a layer for images"},
    {"CnnToFeedForward", InputKind::kImage, InputKind::kFeedForward, "an image goes into a layer for vectors"},
    {"FeedForwardToCnn3D", InputKind::kFeedForward, InputKind::kVolume, "a vector goes into a layer for volumes"},
    {"Cnn3DToFeedForward", InputKind::kVolume, InputKind::kFeedForward, "a volume goes into a layer for vectors"},
    {"RnnToFeedForward", InputKind::kRecurrent, InputKind::kFeedForward, "a sequence goes into a layer for vectors"},
    {"FeedForwardToRnn", InputKind::kFeedForward, InputKind::kRecurrent, "vectors go into a layer for sequences"},
    {"RnnToCnn", InputKind::kRecurrent, InputKind::kImage, "a sequence of frames goes into a layer for images"},
    {"CnnToRnn", InputKind::kImage, InputKind::kRecurrent, "images go into a layer for sequences"},
});

constexpr auto kShapeKeepers =
    std::to_array<std::string_view>({"zeromean", "zeromeanpre", "unitvariance", "unitvarianceprocessor",
                                     "zeromeanandunitvariance", "binomialsampling"});

const Conversion* find_conversion(std::string_view key) {
  const auto found =
      ranges::find(kConversions, key, [](const Conversion& conversion) { return lower_case(conversion.name); });
  return found == kConversions.end() ? nullptr : &*found;
}

bool keeps_shape(std::string_view key) { return ranges::find(kShapeKeepers, key) != kShapeKeepers.end(); }

// The sizes that a conversion states for its image or volume side, if it has one.
InputType stated_picture(const Conversion& conversion, const Setting& settings) {
  InputType picture{.kind = std::max(conversion.from, conversion.to), .channels = settings.integer("numChannels", 0)};
  if (picture.kind == InputKind::kVolume) {
    picture.channels_last = !settings.flag("ncdhw", settings.flag("isNCDHW", true));
    picture.extents.push_back(settings.integer("inputDepth", 0));
  } else if (conversion.to == InputKind::kFeedForward) {
    picture.channels_last = has_channels_last(settings);
  }
  picture.extents.push_back(settings.integer("inputHeight", 0));
  picture.extents.push_back(settings.integer("inputWidth", 0));
  return picture;
}

Integers without_batch(Integers sizes) {
  if (!sizes.empty()) sizes.erase(sizes.begin());
  return sizes;
}

int64_t values_in(const InputType& picture) {
  return element_count(shape_from(without_batch(picture.sizes()))).value();
}

// With all sizes 0 it takes any.
InputCheck::Form picture_form(const InputType& picture) {
  InputCheck::Form form{axis_letters(picture.kind, picture.channels_last), {}};
  if (picture.channels == 0 && picture.extent(0) == 0 && picture.extent(1) == 0) return form;
  form.sizes.push_back({'C', "numChannels", picture.channels});
  const size_t first = picture.kind == InputKind::kVolume ? 1 : 0;
  if (first == 1) form.sizes.push_back({'D', "inputDepth", picture.extent(0)});
  form.sizes.push_back({'H', "inputHeight", picture.extent(first)});
  form.sizes.push_back({'W', "inputWidth", picture.extent(first + 1)});
  return form;
}

std::vector<InputCheck::Form> forms_taken(const Conversion& conversion, const InputType& picture, bool sequence_last) {
  const InputCheck::Form matrix{"NC", {}};
  InputCheck::Form taken{axis_letters(conversion.from, sequence_last), {}};
  if (conversion.to > InputKind::kRecurrent) {
    taken.sizes.push_back({'C', "", values_in(picture)});
    if (conversion.from == InputKind::kFeedForward) return {taken, picture_form(picture)};
  } else if (conversion.from > InputKind::kRecurrent) {
    taken = picture_form(picture);
    // Only the next layer's nIn checks the rest of a volume.
    if (conversion.from == InputKind::kVolume && !taken.sizes.empty()) taken.sizes.resize(1);
  }
  if (conversion.to == InputKind::kFeedForward) return {taken, matrix};
  return {taken};
}

void mark(Step& step, std::string_view name, std::string note) {
  step.label = name;
  step.note = std::move(note);
}

Step& convert(Chain& chain, const Conversion& conversion, const InputType& picture, bool sequence_last) {
  const bool makes_picture = conversion.to > InputKind::kRecurrent;
  const Integers target = makes_picture ? without_batch(picture.sizes()) : Integers{};
  if (ranges::any_of(target, [](int64_t size) { return size < 1; })) {
    fail("{} has the sizes {}, but each must be at least 1", conversion.name, to_string(target));
  }
  Step& step = conversion.to == InputKind::kRecurrent
                   ? chain.then(TimeOutOfBatch{sequence_last}, {chain.batch_source()})
               : conversion.from == InputKind::kRecurrent ? chain.then(TimeIntoBatch{sequence_last, target})
               : makes_picture                            ? chain.then(Reshape{.target = target, .kept_axes = 1})
                                                          : chain.then(Flatten{});
  chain.type = {
      .kind = conversion.to,
      .channels_last = makes_picture ? picture.channels_last : conversion.to == InputKind::kRecurrent && sequence_last};
  return step;
}

Integers keras_shape(const Setting& settings, std::string_view name) {
  const Integers shape = settings.integers(name);
  return settings.flag("hasMiniBatchDimension", false) ? without_batch(shape) : shape;
}

// Those that Keras import leaves in a model, and those that change only values.
Step* add_other_preprocessor(Chain& chain, std::string_view key, const Setting& settings) {
  if (keeps_shape(key)) return &chain.then(Map{.function = kind_named<Unary>(key)});
  const auto giving = [&](Step& step, size_t rank) {
    chain.type = {.kind = kind_of_rank(rank), .channels_last = has_channels_last(settings)};
    return &step;
  };
  if (key == "reshape") {
    const Integers target = keras_shape(settings, "targetShape");
    return giving(chain.then(Reshape{.target = target, .kept_axes = 1}), target.size() + 1);
  }
  if (key == "permute") {
    Integers order = settings.integers("permutationIndices");
    if (ranges::find(order, 0) == order.end()) order.insert(order.begin(), 0);
    return giving(chain.then(Transpose{order}), order.size());
  }
  if (key == "kerasflattenrnn") {
    const int64_t values = settings.integer("depth") * settings.integer("tsLength");
    return giving(chain.then(Operation(Reshape{.target = {values}, .kept_axes = 1}).shape_only()), 2);
  }
  // These two also reorder the elements.
  return key == "tensorflowcnntofeedforward" ? giving(chain.then(Operation(Flatten{}).shape_only()), 2) : nullptr;
}

InputType input_of_conversion(const Conversion& conversion, const Setting& settings, const InputType& next) {
  InputType picture = stated_picture(conversion, settings);
  if (conversion.from > InputKind::kRecurrent) return picture;
  if (conversion.from == InputKind::kFeedForward && conversion.to == InputKind::kImage) {
    picture.kind = InputKind::kFlatImage;
    return picture;
  }
  return {.kind = conversion.from,
          .channels_last = conversion.from == InputKind::kRecurrent && has_channels_last(settings),
          .channels = conversion.to > InputKind::kRecurrent ? values_in(picture) : next.channels};
}

InputKind kind_wanted(LayerFamily family, InputKind coming) {
  if (family == LayerFamily::kDense) return InputKind::kFeedForward;
  if (family == LayerFamily::kSequence) return InputKind::kRecurrent;
  const bool unflattens = family == LayerFamily::kImage || family == LayerFamily::kGlobalPooling ||
                          family == LayerFamily::kBatchNormalization;
  return unflattens && coming == InputKind::kFlatImage ? InputKind::kImage : InputKind::kUnknown;
}

}  // namespace

bool has_channels_last(const Setting& settings, InputKind kind) {
  std::optional<bool> last;
  const auto read = [&](std::string_view key, std::initializer_list<std::string_view> orders) {
    if (settings[key].is_null()) return;
    const bool says_last = settings.choice(key, orders).ends_with('c');
    if (!last) last = says_last;
  };
  // A 1D layer inherits the 2D key as well, so its own comes first.
  for (const std::string_view key : {"rnnDataFormat", "outputFormat"}) read(key, {"NCW", "NWC"});
  for (const std::string_view key : {"dataFormat", "format"}) {
    if (kind == InputKind::kImage) {
      read(key, {"NCHW", "NHWC"});
    } else if (kind == InputKind::kVolume) {
      read(key, {"NCDHW", "NDHWC"});
    } else {
      read(key, {"NCW", "NWC", "NCHW", "NHWC", "NCDHW", "NDHWC"});
    }
  }
  for (const std::string_view key : {"cnn2dDataFormat", "cnn2DFormat"}) read(key, {"NCHW", "NHWC"});
  return last.value_or(false);
}

InputType input_of_preprocessor(const Component& preprocessor, const InputType& next) {
  const std::string key = class_key(preprocessor.class_name);
  const Setting& settings = preprocessor.settings;
  if (const Conversion* conversion = find_conversion(key)) return input_of_conversion(*conversion, settings, next);
  if (key == "composableinput") {
    InputType type = next;
    const std::vector<Setting>& parts = settings["inputPreProcessors"].children;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      const std::optional<Component> inner = component_of(*part);
      type = inner ? input_of_preprocessor(*inner, type) : InputType{};
    }
    return type;
  }
  if (key == "tensorflowcnntofeedforward")
    return input_of_conversion(*find_conversion("cnntofeedforward"), settings, next);
  if (key == "kerasflattenrnn") return {.kind = InputKind::kRecurrent};
  if (key == "permute") return {.kind = next.kind};
  if (const Integers shape = keras_shape(settings, "inputShape"); key == "reshape" && !shape.empty()) {
    InputType type{
        .kind = kind_of_rank(shape.size() + 1), .channels_last = has_channels_last(settings), .extents = shape};
    const auto channels = type.channels_last ? type.extents.end() - 1 : type.extents.begin();
    type.channels = *channels;
    type.extents.erase(channels);
    return type;
  }
  return keeps_shape(key) ? next : InputType{};
}

void add_stored_preprocessor(Chain& chain, const Component& preprocessor) {
  const std::string key = class_key(preprocessor.class_name);
  const Setting& settings = preprocessor.settings;
  if (const Conversion* conversion = find_conversion(key)) {
    const InputType picture = stated_picture(*conversion, settings);
    const bool sequence_last = has_channels_last(settings);
    chain.check({.forms = forms_taken(*conversion, picture, sequence_last),
                 .rank_advice = "Remove this preprocessor, or let setInputType() choose the right one",
                 .preprocessor = conversion->name});
    mark(convert(chain, *conversion, picture, sequence_last), conversion->name,
         fmt::format("stored: {}", conversion->reason));
  } else if (key == "composableinput") {
    for (const Setting& part : settings["inputPreProcessors"].children) {
      if (const std::optional<Component> inner = component_of(part)) add_stored_preprocessor(chain, *inner);
    }
  } else if (Step* step = add_other_preprocessor(chain, key, settings)) {
    mark(*step, preprocessor.class_name.substr(0, key.size()), "stored: the file lists it before this layer");
  } else {
    chain.give_up(fmt::format("no rule is known for the preprocessor {}", preprocessor.class_name));
  }
}

void insert_preprocessor(Chain& chain, LayerFamily family, bool channels_last) {
  InputType picture = chain.type;
  const InputKind from = picture.kind == InputKind::kFlatImage ? InputKind::kFeedForward : picture.kind;
  const InputKind to = kind_wanted(family, picture.kind);
  const auto conversion =
      ranges::find_if(kConversions, [&](const Conversion& row) { return row.from == from && row.to == to; });
  if (conversion == kConversions.end()) return;
  const bool sequence_last = from == InputKind::kRecurrent ? picture.channels_last : channels_last;
  if (to == InputKind::kImage) {
    picture.kind = to;
    picture.channels_last = false;
    chain.check({.forms = forms_taken(*conversion, picture, false), .preprocessor = conversion->name});
  }
  mark(convert(chain, *conversion, picture, sequence_last), conversion->name,
       fmt::format("inserted: {}", conversion->reason));
  chain.warn(
      fmt::format("{} was inserted, because {} and no preprocessor is stored. DL4J adds it only if "
                  "setInputType() is called, and would not run this file.",
                  conversion->name, conversion->reason));
}

}  // namespace shapescope::dl4j
