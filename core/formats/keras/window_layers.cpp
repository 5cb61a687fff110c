// Convolutions, pooling, padding, cropping and upsampling.
#include "core/formats/keras/functions.h"
#include "core/formats/keras/resizes.h"
#include "core/formats/keras/windows.h"
#include "core/ops/elementwise.h"
#include "core/ops/linear.h"
#include "core/ops/reduce.h"
#include "core/ops/slice.h"

namespace shapescope::keras {
namespace {

ValueIds convolution_layer(Call& call) {
  const ValueId input = call.as_float(call.input());
  Convolution convolution = convolution_of(call, input, call("filters").count());
  if (call.class_name().ends_with("Transpose")) make_transposed(call, convolution);
  return {activated(call, call.step(convolution, {input}))};
}

ValueId depthwise_step(Call& call, bool bias) {
  const ValueId input = call.as_float(call.input());
  Convolution convolution = convolution_of(call, input, 0);
  convolution.depth_multiplier = call("depth_multiplier").count(1);
  convolution.bias = bias;
  return call.step(convolution, {input});
}

ValueIds separable_layer(Call& call) {
  const ValueId filtered = depthwise_step(call, false);
  Convolution pointwise = convolution_of(call, filtered, call("filters").count());
  pointwise.window = {.kernel = Integers(call.dimensions(), 1)};
  return {activated(call, call.step(pointwise, {filtered}))};
}

// Each position has filters of its own, so the weights also fix the spatial sizes.
ValueIds locally_connected_layer(Call& call) {
  const int64_t filters = call("filters").count();
  const Convolution convolution = convolution_of(call, call.input(), filters);
  const ValueId patches = call.step(Patches{convolution.window, convolution.order}, {call.input()});
  const bool first = call.channels_first();
  Shape kernel = call.built_shape(patches);
  kernel.erase(kernel.begin());
  Shape bias = kernel;
  (first ? bias.front() : bias.back()) = filters;
  kernel.emplace_back(filters);
  const std::string space = std::string("xyz").substr(0, call.dimensions());
  const std::string equation =
      first ? fmt::format("nk{0},k{0}f->nf{0}", space) : fmt::format("n{0}k,{0}kf->n{0}f", space);
  ValueId result = call.step(Einsum{equation}, {patches, call.weight("kernel", std::move(kernel))});
  if (convolution.bias) result = call.step(Elementwise{"add"}, {result, call.weight("bias", std::move(bias))});
  return {activated(call, result)};
}

std::string pooling_function(const Call& call) {
  return call.class_name().find("Max") != std::string_view::npos ? "max" : "average";
}

ValueIds global_pooling_layer(Call& call) {
  using enum Reduce::Over;
  return {call.step(Reduce{.function = pooling_function(call) == "max" ? "max" : "mean",
                           .keep_axes = call("keepdims").flag(false),
                           .over = call.channels_first() ? kSpaceChannelsFirst : kSpaceChannelsLast},
                    {call.input()})};
}

// One number for all sides, one for each axis, or a pair for each axis. In one dimension a bare pair is the sides.
ValueIds margin_layer(Call& call, std::string_view name, int64_t sign) {
  const size_t count = call.dimensions();
  const Json stated = call(name).required();
  const bool per_axis = stated.is_list() && (count > 1 || stated.at(0).is_list());
  if (per_axis && stated.items().size() != count) call(name).refuse("one entry for each spatial axis");
  Integers amounts;
  for (size_t axis = 0; axis < count; ++axis) {
    for (const int64_t side : Setting(name, per_axis ? stated.at(axis) : stated).each(2, 0)) {
      amounts.push_back(sign * side);
    }
  }
  return {call.step(Pad{amounts, call.spatial_axes(count)}, {call.input()})};
}

ValueIds upsampling_layer(Call& call) {
  const Integers factors = call("size").each(call.dimensions());
  const std::string method = call("interpolation").word("nearest");
  // Nearest repeats each cell. Standalone Keras 2 called TensorFlow 1's resize, which samples at top-left corners.
  const bool from_corners =
      method == "nearest" || (method == "bilinear" && call.draft().dialect() == Dialect::kStandalone);
  Resize resize = from_corners ? legacy_resize_of(method, false, false) : resize_of(call, method);
  resize.scales = Argument::reals(std::vector<double>(factors.begin(), factors.end()));
  resize.axes = call.spatial_axes(factors.size());
  return {call.step(resize, {call.input()})};
}

constexpr auto kWindowLayers = std::to_array<Row>({
    {"Conv#D Convolution#D Conv#DTranspose Convolution#DTranspose", convolution_layer},
    {"DepthwiseConv#D",
     [](Call& call) -> ValueIds { return {activated(call, depthwise_step(call, call("use_bias").flag(true)))}; }},
    {"SeparableConv#D SeparableConvolution#D", separable_layer},
    {"LocallyConnected#D", locally_connected_layer},
    {"MaxPooling#D MaxPool#D AveragePooling#D AvgPool#D",
     [](Call& call) -> ValueIds { return {pooled(call, call.input(), pooling_function(call), call.dimensions())}; }},
    {"AdaptiveMaxPooling#D AdaptiveAveragePooling#D",
     [](Call& call) -> ValueIds {
       return {adaptively_pooled(call, call.input(), pooling_function(call), call.dimensions())};
     }},
    {"GlobalMaxPooling#D GlobalMaxPool#D GlobalAveragePooling#D GlobalAvgPool#D", global_pooling_layer},
    {"ZeroPadding#D", [](Call& call) { return margin_layer(call, "padding", 1); }},
    {"Cropping#D", [](Call& call) { return margin_layer(call, "cropping", -1); }},
    {"UpSampling#D", upsampling_layer},
});

}  // namespace

std::span<const Row> window_layers() { return kWindowLayers; }

}  // namespace shapescope::keras
