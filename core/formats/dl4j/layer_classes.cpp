// Translates each class of layer into shared operations.
#include "core/formats/dl4j/layer_classes.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/linear.h"
#include "core/ops/pattern.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/window.h"
#include "core/support/text.h"

namespace shapescope::dl4j {
namespace {

size_t extent_count(const LayerSite& site) { return extent_letters(site.chain.type.kind).size(); }

Integers axes_from(int64_t first, size_t count) {
  Integers axes(count);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Integers extent_axes(const LayerSite& site) {
  return axes_from(site.chain.type.first_extent_axis(), extent_count(site));
}

// The first `count` numbers of a list, since 1D layers store two. A single number stands for all of them.
Integers leading_numbers(const Setting& settings, std::string_view name, size_t count,
                         std::optional<int64_t> fallback = {}) {
  Integers numbers = settings.integers(name);
  if (numbers.empty()) numbers = {fallback ? *fallback : settings.integer(name)};
  if (numbers.size() > 1 && numbers.size() < count)
    fail("{} needs {} numbers, but has {}", name, count, numbers.size());
  numbers.resize(count, numbers[0]);
  return numbers;
}

// "[N, C, T]" or "[N, T, C]".
std::string sequence_signature(const LayerSite& site, std::string_view features, std::string_view steps) {
  return site.chain.type.channels_last ? fmt::format("[N, {}, {}]", steps, features)
                                       : fmt::format("[N, {}, {}]", features, steps);
}

void activate(Chain& chain, const Setting& settings, std::string_view key = "activationFn") {
  const std::optional<Component> stored = component_of(settings[key]);
  std::string name = stored ? lower_case(stored->class_name) : settings.word("activationFunction");
  if (constexpr std::string_view kPrefix = "activation"; name.starts_with(kPrefix)) name.erase(0, kPrefix.size());
  const auto alpha = [&](double fallback) { return stored ? stored->settings.real("alpha", fallback) : fallback; };
  if (name.empty() || name == "identity") return;
  if (name == "softmax") {
    chain.then(AlongAxis{.function = name, .axis = {chain.type.channel_axis()}});
  } else if (name == "lrelu" || name == "leakyrelu") {
    chain.then(Map{.function = "leaky_relu", .alpha = alpha(0.01)});
  } else if (name == "thresholdedrelu") {
    chain.then(Map{.function = "thresholded_relu", .alpha = stored ? stored->settings.real("theta", 1) : 1});
  } else if (name == "hardtanh") {
    chain.then(Map{.function = "clip", .alpha = -1, .beta = 1});
  } else if (name == "hardsigmoid") {
    chain.then(Map{.function = "hard_sigmoid", .alpha = 0.2, .beta = 0.5});
  } else {
    chain.then(Map{.function = name == "swish" ? "silu" : name, .alpha = name == "elu" ? alpha(1) : 0});
  }
}

void add_activation(const LayerSite& site) { activate(site.chain, site.settings); }

void add_dropout(const LayerSite& site) { site.chain.then(Map{.function = "dropout"}); }

void add_prelu(const LayerSite& site) {
  Integers slopes = site.settings.integers("inputShape");
  for (const int64_t axis : site.settings.integers("sharedAxes")) {
    if (axis >= 1 && axis <= std::ssize(slopes)) slopes[axis - 1] = 1;
  }
  if (!slopes.empty()) site.chain.add_weights({{"slopes", shape_from(slopes)}});
  site.chain.then(Map{.function = "prelu"});
}

void add_nothing(const LayerSite& /*site*/) {}

void add_layer_norm_gain(const LayerSite& site) {
  if (!site.settings.flag("hasLayerNorm", false)) return;
  site.chain.add_weights({{"gain", {site.directions.count * site.settings.size("nOut")}}});
}

void add_dense(const LayerSite& site) {
  add_layer_norm_gain(site);
  site.chain.then(Dense{.out_features = site.settings.size("nOut"),
                        .axis = site.chain.type.channel_axis(),
                        .bias = site.settings.flag("hasBias", true)});
  add_activation(site);
}

void add_autoencoder(const LayerSite& site) {
  site.chain.add_weights({{"visible bias", {site.settings.integer("nIn", 0)}}});
  add_dense(site);
}

void add_center_loss(const LayerSite& site) {
  site.chain.add_weights({{"centres", {site.settings.size("nOut"), site.settings.integer("nIn", 0)}}});
  add_dense(site);
}

// The forward pass is the encoder and the mean; the rest serves pretraining only.
void add_variational_autoencoder(const LayerSite& site) {
  const Setting& settings = site.settings;
  const int64_t code = settings.size("nOut");
  const int64_t features = settings.integer("nIn", 0);
  const Integers encoder = settings.integers("encoderLayerSizes");
  std::vector<ImpliedWeight> weights = {{"variance", {(encoder.empty() ? features : encoder.back()) + 1, code}}};
  int64_t width = code;
  for (const int64_t next : settings.integers("decoderLayerSizes"))
    weights.push_back({"decoder", {std::exchange(width, next) + 1, next}});
  const std::optional<Component> distribution = component_of(settings["outputDistribution"]);
  const bool gaussian = distribution && lower_case(distribution->class_name).starts_with("gaussian");
  weights.push_back({"reconstruction", {width + 1, features * (gaussian ? 2 : 1)}});
  site.chain.add_weights(std::move(weights));
  for (const int64_t units : encoder) {
    site.chain.then(Dense{.out_features = units, .bias = true});
    add_activation(site);
  }
  site.chain.then(Dense{.out_features = code, .bias = true});
  activate(site.chain, settings, "pzxActivationFn");
}

void add_multiplication(const LayerSite& site) {
  site.chain.add_weights({{"scale and bias", {2, site.settings.size("nOut")}}});
  site.chain.then(Map{.function = "scale"});
  add_activation(site);
}

void add_one_class_output(const LayerSite& site) {
  site.chain.then(Dense{.out_features = std::max<int64_t>(site.settings.integer("hiddenSize", 1), 1)});
  add_activation(site);
  site.chain.then(Dense{.out_features = 1, .bias = true});
}

void look_up(const LayerSite& site, bool biased_at_first) {
  const int64_t width = site.settings.size("nOut");
  if (site.settings.flag("hasBias", biased_at_first)) site.chain.add_weights({{"bias", {width}}});
  site.chain.then(Embedding{.rows = site.settings.size("nIn"), .width = width});
}

void add_embedding(const LayerSite& site) {
  site.chain.check({.forms = {{"NC", {{'C', "", 1}}}}});
  site.chain.then(Squeeze{.axes = {1}});
  look_up(site, true);
  add_activation(site);
}

void add_embedding_sequence(const LayerSite& site) {
  std::vector<InputCheck::Form> forms = {{"NT", {}}, {"NCT", {{'C', "", 1}}}};
  if (!site.settings.flag("inferInputLength", false)) {
    for (InputCheck::Form& form : forms)
      form.sizes.push_back({'T', "inputLength", site.settings.integer("inputLength", 1)});
  }
  site.chain.check({.forms = std::move(forms)});
  site.chain.then(Flatten{});
  look_up(site, false);
  const bool channels_last = has_channels_last(site.settings);
  if (!channels_last) site.chain.then(Transpose{{0, 2, 1}});
  site.chain.type = {.kind = InputKind::kRecurrent, .channels_last = channels_last};
  add_activation(site);
}

void add_repeat(const LayerSite& site) {
  site.chain.type = {.kind = InputKind::kRecurrent, .channels_last = has_channels_last(site.settings)};
  site.chain.then(Pattern{.function = "repeat_vector",
                          .signature = "[N, C] -> " + sequence_signature(site, "C", "n"),
                          .constants = {{"n", {site.settings.size("n")}}},
                          .group = Family::kReshaping});
}

void add_cell(const LayerSite& site, std::string cell) {
  const std::string axes = axis_letters(InputKind::kRecurrent, site.chain.type.channels_last);
  site.chain.then(Recurrent{.cell = std::move(cell),
                            .hidden = site.settings.size("nOut"),
                            .directions = site.directions.count,
                            .concatenates = site.directions.concatenated,
                            .input_axes = axes,
                            .output_axes = axes,
                            .implied_biases = 1});
}

void add_lstm(const LayerSite& site) { add_cell(site, "lstm"); }

void add_simple_rnn(const LayerSite& site) {
  add_layer_norm_gain(site);
  add_cell(site, "rnn");
}

void add_graves_lstm(const LayerSite& site) {
  site.chain.add_weights({{"peepholes", {site.directions.count, 3, site.settings.size("nOut")}}});
  add_lstm(site);
}

void add_graves_bidirectional(const LayerSite& site) { add_graves_lstm({site.chain, site.settings, {.count = 2}}); }

void attend(const LayerSite& site, std::string_view steps, std::vector<Pattern::Constant> constants, bool gives_nout) {
  const int64_t features = site.settings.integer("nIn", 0);
  site.chain.add_weights(attention_weights(site.settings, features, features, features));
  if (gives_nout) constants.push_back({"nOut", {site.settings.size("nOut")}});
  site.chain.then(Pattern{.function = "attention",
                          .signature = sequence_signature(site, "C", "T") + " -> " +
                                       sequence_signature(site, gives_nout ? "nOut" : "C", steps),
                          .constants = std::move(constants),
                          .group = Family::kAttention});
}

void add_self_attention(const LayerSite& site) { attend(site, "T", {}, site.settings.flag("projectInput", false)); }

void add_learned_attention(const LayerSite& site) {
  const int64_t queries = site.settings.size("nQueries");
  site.chain.add_weights({{"queries", {site.settings.integer("nIn", 0), queries}}});
  attend(site, "nQueries", {{"nQueries", {queries}}}, site.settings.flag("projectInput", false));
}

void add_recurrent_attention(const LayerSite& site) {
  const int64_t units = site.settings.size("nOut");
  const int64_t biases = site.settings.flag("hasBias", true) ? 1 : 0;
  site.chain.add_weights({{"cell", {site.settings.integer("nIn", 0) + units + biases, units}}});
  attend(site, "T", {}, true);
}

ImageOrder image_order(const LayerSite& site) {
  return site.chain.type.channels_last ? ImageOrder::kChannelsLast : ImageOrder::kChannelsFirst;
}

Window read_window(const LayerSite& site, std::string_view kernel_key = "kernelSize",
                   std::string_view mode_key = "convolutionMode") {
  const Setting& settings = site.settings;
  const size_t count = extent_count(site);
  Window window{.kernel = leading_numbers(settings, kernel_key, count),
                .strides = leading_numbers(settings, "stride", count, 1),
                .dilations = leading_numbers(settings, "dilation", count, 1)};
  const std::string mode = settings.word(mode_key);
  if (mode == "same") {
    window.padding = Padding::kSameUpper;
  } else if (mode == "causal" && count == 1) {
    window.pads_before = {(window.kernel[0] - 1) * window.dilations[0]};
    window.pads_after = {0};
  } else if (mode.empty() || mode == "truncate" || mode == "strict") {
    window.pads_before = window.pads_after = leading_numbers(settings, "padding", count, 0);
    if (mode == "strict") window.rounding = WindowRounding::kExact;
  } else {
    fail("{} is '{}', but must be Truncate, Strict, Same or, in one dimension, Causal", mode_key,
         settings[mode_key].text);
  }
  return window;
}

template <typename Windowed>
void add_windowed(const LayerSite& site, Windowed operation) {
  operation.order = image_order(site);
  const bool strict = operation.window.rounding == WindowRounding::kExact;
  Step& step = site.chain.then(std::move(operation));
  if (strict) step.advice = "Strict mode allows no remainder; Truncate would drop it, and Same would pad.";
}

Convolution filters_over(const LayerSite& site, Window window) {
  return {.window = std::move(window),
          .out_channels = site.settings.size("nOut"),
          .bias = site.settings.flag("hasBias", true)};
}

void add_convolution(const LayerSite& site) {
  add_windowed(site, filters_over(site, read_window(site)));
  add_activation(site);
}

void add_deconvolution(const LayerSite& site) {
  Convolution convolution = filters_over(site, read_window(site));
  convolution.window.rounding = WindowRounding::kFloor;
  convolution.transposed = true;
  add_windowed(site, std::move(convolution));
  add_activation(site);
}

void filter_each_channel(const LayerSite& site, bool bias) {
  const int64_t multiplier = site.settings["depthMultiplier"].is_null() ? 1 : site.settings.size("depthMultiplier");
  add_windowed(site, Convolution{.window = read_window(site), .depth_multiplier = multiplier, .bias = bias});
}

void add_depthwise(const LayerSite& site) {
  filter_each_channel(site, site.settings.flag("hasBias", true));
  add_activation(site);
}

void add_separable(const LayerSite& site) {
  filter_each_channel(site, false);
  add_windowed(site, filters_over(site, {.kernel = {1, 1}}));
  add_activation(site);
}

void add_locally_connected(const LayerSite& site) {
  const Setting& settings = site.settings;
  const std::string_view letters = extent_letters(site.chain.type.kind);
  const Integers built_for = leading_numbers(settings, "inputSize", letters.size(), 0);
  InputCheck::Form form{axis_letters(site.chain.type.kind, site.chain.type.channels_last), {}};
  for (size_t i = 0; i < letters.size(); ++i) {
    if (built_for[i] > 0) form.sizes.push_back({letters[i], "", built_for[i]});
  }
  site.chain.check({.forms = {form}});
  Convolution convolution = filters_over(site, read_window(site, "kernel", "cm"));
  const Dim places = element_count(shape_from(leading_numbers(settings, "outputSize", letters.size(), 1)));
  const Dim inputs = element_count(shape_from(convolution.window.kernel)) * settings.integer("nIn", 0);
  site.chain.add_weights({{"filters of the other places", {max(places - 1, 0), inputs, convolution.out_channels}}});
  add_windowed(site, std::move(convolution));
  add_activation(site);
}

void add_subsampling(const LayerSite& site) {
  const std::string type = site.settings.word("poolingType");
  add_windowed(site, Pool{.function = type == "avg"     ? "average"
                                      : type == "pnorm" ? "lp"
                                      : type == "sum"   ? "sum"
                                                        : "max",
                          .window = read_window(site),
                          .counts_padding = site.settings.flag("avgPoolIncludePadInDivisor", false)});
}

void add_global_pooling(const LayerSite& site) {
  Chain& chain = site.chain;
  chain.check({.forms = {{"NCT", {}}, {"NCHW", {}}, {"NCDHW", {}}},
               .rank_advice = "A vector has no time or space to pool over: remove the layer, or put it before the "
                              "first dense layer"});
  const std::string type = site.settings.word("poolingType");
  const Integers axes = site.settings.integers("poolingDimensions");
  const bool collapses = site.settings.flag("collapseDimensions", true);
  const bool pools_axis_one = std::ranges::find(axes, 1) != axes.end();
  chain.then(Reduce{.function = type == "avg"     ? "mean"
                                : type == "pnorm" ? "l2"
                                : type == "sum"   ? "sum"
                                                  : "max",
                    .axes = axes.empty() ? Argument() : Argument(axes),
                    .keep_axes = !collapses && !pools_axis_one,
                    .over = axes.empty() ? Reduce::Over::kSpaceChannelsFirst : Reduce::Over::kListed});
  // The 1s go after the channels, whichever way round the input was.
  if (!collapses && pools_axis_one) chain.then(Unsqueeze{axes_from(-std::ssize(axes), axes.size())});
  InputKind kind = chain.type.kind;
  if (collapses && axes.empty()) {
    kind = InputKind::kFeedForward;
  } else if (collapses && kind != InputKind::kUnknown) {
    kind = kind_of_rank(axis_letters(kind, false).size() - axes.size());
  }
  chain.type = {.kind = kind};
}

void pad_by(const LayerSite& site, std::string_view key, int64_t sign) {
  Integers amounts = leading_numbers(site.settings, key, 2 * extent_count(site));
  for (int64_t& amount : amounts) amount *= sign;
  site.chain.then(Pad{.amounts = amounts, .axes = extent_axes(site)});
}

void add_zero_padding(const LayerSite& site) { pad_by(site, "padding", 1); }

void add_cropping(const LayerSite& site) { pad_by(site, "cropping", -1); }

void add_upsampling(const LayerSite& site) {
  site.chain.then(Resize{.scales = leading_numbers(site.settings, "size", extent_count(site)),
                         .axes = extent_axes(site),
                         .coordinates = "asymmetric",
                         .nearest_rounding = "floor"});
}

void add_space_to_depth(const LayerSite& site) {
  site.chain.then(BlockShuffle{
      .to_space = false, .block = site.settings.size("blockSize"), .channels_last = site.chain.type.channels_last});
}

void add_space_to_batch(const LayerSite& site) {
  site.chain.then(BatchShuffle{.to_space = false,
                               .blocks = leading_numbers(site.settings, "blocks", 2),
                               .margins = leading_numbers(site.settings, "padding", 4, 0),
                               .first_axis = site.chain.type.first_extent_axis()});
}

void add_batch_normalization(const LayerSite& site) {
  const bool channels_last = has_channels_last(site.settings);
  // Its vectors are nOut long, and hand-built files may leave nIn at 0.
  const std::string_view key = site.settings.integer("nIn", 0) > 0 ? "nIn" : "nOut";
  InputCheck check{};
  for (size_t rank = 2; rank <= 5; ++rank) {
    InputCheck::Form& form =
        check.forms.emplace_back(InputCheck::Form{axis_letters(kind_of_rank(rank), channels_last), {}});
    if (const int64_t channels = site.settings.integer(key, 0); channels > 0)
      form.sizes.push_back({'C', key, channels});
  }
  site.chain.check(std::move(check));
  site.chain.then(Normalize{.function = "batch",
                            .axis = channels_last ? -1 : 1,
                            .epsilon = site.settings.real("eps", 1e-5),
                            .implied_vectors = site.settings.flag("lockGammaBeta", false) ? 2 : 4});
}

void add_response_normalization(const LayerSite& site) {
  site.chain.then(Normalize{.function = "lrn", .axis = site.chain.type.channel_axis()});
}

void make_capsules(const LayerSite& site, std::string_view taken) {
  site.chain.then(Pattern{.function = "capsules",
                          .signature = fmt::format("{} -> [N, capsules, dimensions]", taken),
                          .constants = {{"capsules", {site.settings.size("capsules")}},
                                        {"dimensions", {site.settings.size("capsuleDimensions")}}},
                          .group = Family::kLinear});
  site.chain.type = {.kind = InputKind::kRecurrent};
}

void add_primary_capsules(const LayerSite& site) {
  const Setting& settings = site.settings;
  const Dim filters = Dim(settings.integer("channels", 0)) * settings.size("capsuleDimensions");
  const Dim inputs =
      element_count(shape_from(leading_numbers(settings, "kernelSize", 2, 1))) * settings.integer("inputChannels", 0);
  site.chain.add_weights({{"filters", {inputs + (settings.flag("hasBias", true) ? 1 : 0), filters}}});
  make_capsules(site, "[N, C, H, W]");
}

void add_capsules(const LayerSite& site) {
  const Setting& settings = site.settings;
  const Dim inputs = Dim(settings.integer("inputCapsules", 0)) * settings.integer("inputCapsuleDimensions", 0);
  site.chain.add_weights({{"transforms",
                           {inputs + (settings.flag("hasBias", false) ? 1 : 0), settings.size("capsules"),
                            settings.size("capsuleDimensions")}}});
  make_capsules(site, "[N, _, _]");
}

void add_capsule_strength(const LayerSite& site) {
  site.chain.then(Reduce{.function = "l2", .axes = {2}, .keep_axes = false});
  site.chain.type = {.kind = InputKind::kFeedForward};
}

using Channels = LayerClass::Channels;
using AddSteps = void (*)(const LayerSite&);

constexpr LayerClass for_vectors(std::string_view key, AddSteps add, Channels channels = Channels::kFromNin) {
  return {key, LayerFamily::kDense, InputKind::kFeedForward, channels, add};
}
constexpr LayerClass for_sequences(std::string_view key, AddSteps add, Channels channels = Channels::kFromNin) {
  return {key, LayerFamily::kSequence, InputKind::kRecurrent, channels, add};
}
constexpr LayerClass for_images(std::string_view key, AddSteps add, Channels channels = Channels::kFromNin) {
  return {key, LayerFamily::kImage, InputKind::kImage, channels, add};
}
constexpr LayerClass for_volumes(std::string_view key, AddSteps add, Channels channels = Channels::kFromNin) {
  return {key, LayerFamily::kVolume, InputKind::kVolume, channels, add};
}
constexpr LayerClass for_anything(std::string_view key, AddSteps add, LayerFamily family = LayerFamily::kAny) {
  return {key, family, InputKind::kUnknown, Channels::kKept, add};
}

constexpr auto kLayerClasses = std::to_array<LayerClass>({
    for_vectors("dense", add_dense),
    for_vectors("output", add_dense),
    for_vectors("centerlossoutput", add_center_loss),
    for_vectors("autoencoder", add_autoencoder),
    for_vectors("rbm", add_autoencoder),
    for_vectors("variationalautoencoder", add_variational_autoencoder),
    for_vectors("elementwisemultiplication", add_multiplication),
    for_vectors("elementwisemult", add_multiplication),
    for_vectors("ocnnoutput", add_one_class_output),
    for_vectors("embedding", add_embedding, Channels::kOther),
    for_vectors("repeatvector", add_repeat, Channels::kKept),

    for_sequences("lstm", add_lstm),
    for_sequences("graveslstm", add_graves_lstm),
    for_sequences("gravesbidirectionallstm", add_graves_bidirectional),
    for_sequences("simplernn", add_simple_rnn),
    for_sequences("rnnoutput", add_dense),
    for_sequences("selfattention", add_self_attention),
    for_sequences("learnedselfattention", add_learned_attention),
    for_sequences("recurrentattention", add_recurrent_attention),
    for_sequences("convolution1d", add_convolution),
    for_sequences("locallyconnected1d", add_locally_connected),
    for_sequences("subsampling1d", add_subsampling, Channels::kKept),
    for_sequences("pooling1d", add_subsampling, Channels::kKept),
    for_sequences("zeropadding1d", add_zero_padding, Channels::kKept),
    for_sequences("cropping1d", add_cropping, Channels::kKept),
    for_sequences("upsampling1d", add_upsampling, Channels::kKept),
    for_sequences("rnnloss", add_activation, Channels::kKept),

    for_images("convolution", add_convolution),
    for_images("convolution2d", add_convolution),
    for_images("deconvolution2d", add_deconvolution),
    for_images("depthwiseconvolution2d", add_depthwise),
    for_images("separableconvolution2d", add_separable),
    for_images("locallyconnected2d", add_locally_connected),
    for_images("subsampling", add_subsampling, Channels::kKept),
    for_images("pooling2d", add_subsampling, Channels::kKept),
    for_images("zeropadding", add_zero_padding, Channels::kKept),
    for_images("cropping2d", add_cropping, Channels::kKept),
    for_images("upsampling2d", add_upsampling, Channels::kKept),
    for_images("localresponsenormalization", add_response_normalization, Channels::kKept),
    for_images("spacetobatch", add_space_to_batch, Channels::kKept),
    for_images("spacetodepth", add_space_to_depth, Channels::kOther),
    for_images("cnnloss", add_activation, Channels::kKept),
    for_images("yolo2output", add_nothing, Channels::kKept),
    for_images("primarycapsules", add_primary_capsules, Channels::kOther),

    for_volumes("convolution3d", add_convolution),
    for_volumes("deconvolution3d", add_deconvolution),
    for_volumes("subsampling3d", add_subsampling, Channels::kKept),
    for_volumes("zeropadding3d", add_zero_padding, Channels::kKept),
    for_volumes("cropping3d", add_cropping, Channels::kKept),
    for_volumes("upsampling3d", add_upsampling, Channels::kKept),
    for_volumes("cnn3dloss", add_activation, Channels::kKept),

    for_anything("globalpooling", add_global_pooling, LayerFamily::kGlobalPooling),
    for_anything("batchnormalization", add_batch_normalization, LayerFamily::kBatchNormalization),
    for_anything("activation", add_activation),
    for_anything("loss", add_activation),
    for_anything("dropout", add_dropout),
    for_anything("prelu", add_prelu),
    for_anything("mask", add_nothing),

    {"embeddingsequence", LayerFamily::kAny, InputKind::kUnknown, Channels::kOther, add_embedding_sequence},
    {"capsule", LayerFamily::kAny, InputKind::kRecurrent, Channels::kOther, add_capsules},
    {"capsulestrength", LayerFamily::kAny, InputKind::kRecurrent, Channels::kKept, add_capsule_strength},
});

}  // namespace

const LayerClass* find_layer_class(std::string_view key) {
  const auto* const found = std::ranges::find(kLayerClasses, key, &LayerClass::key);
  return found == kLayerClasses.end() ? nullptr : found;
}

void add_last_time_step(Chain& chain) {
  const std::string axes = chain.type.channels_last ? "T, C" : "C, T";
  chain.then(
      Pattern{.function = "last_time_step", .signature = "[N, " + axes + "] -> [N, C]", .group = Family::kIndexing});
  chain.type = {.kind = InputKind::kFeedForward};
}

std::vector<ImpliedWeight> attention_weights(const Setting& settings, int64_t queries, int64_t keys, int64_t values) {
  if (!settings.flag("projectInput", false)) return {};
  const int64_t heads = settings.integer("nHeads", 1) * settings.integer("headSize", 0);
  return {{"query", {heads, queries}},
          {"key", {heads, keys}},
          {"value", {heads, values}},
          {"output", {heads, settings.size("nOut")}}};
}

}  // namespace shapescope::dl4j
