// Operators for images and for the parts of a network.
#include "core/formats/keras/operators.h"
#include "core/formats/keras/windows.h"
#include "core/ops/elementwise.h"
#include "core/ops/pattern.h"
#include "core/ops/slice.h"

namespace shapescope::keras {
namespace {

size_t spatial_rank(const Call& call, ValueId image) {
  if (call.rank(image) < 3) fail("its input has no spatial axes");
  return call.rank(image) - 2;
}

ValueIds pooling_operator(Call& call, std::string function) {
  const ValueId image = subject_of(call);
  return {pooled(call, image, std::move(function), spatial_rank(call, image))};
}

ValueIds adaptive_pooling_operator(Call& call, const std::string& function) {
  const ValueId image = subject_of(call);
  return {adaptively_pooled(call, image, function, spatial_rank(call, image))};
}

// The kernel is an operand: spatial sizes, then two numbers of channels.
ValueIds convolution_operator(Call& call) {
  const ValueId image = subject_of(call);
  const ValueId weights = call.operand("kernel|filters|filter", 1);
  const std::optional<Integers> kernel = constant_sizes(call.built_shape(weights));
  const size_t count = spatial_rank(call, image);
  if (!kernel || kernel->size() != count + 2) throw Untranslatable{"the shape of its kernel is not fixed"};
  const int64_t inner = (*kernel)[count];
  const int64_t outer = kernel->back();
  Convolution convolution{.window = window_of(call, {kernel->begin(), kernel->end() - 2}, Integers(count, 1)),
                          .order = order_of(call)};
  const std::string key = operator_key(call);
  if (key.starts_with("depthwise")) {
    convolution.in_channels = inner;
    convolution.depth_multiplier = outer;
    return {call.step(convolution, {image})};
  }
  if (key == "convtranspose") {
    convolution.weights = Convolution::Weights::kInOut;
    make_transposed(call, convolution);
  } else {
    const int64_t channels = call.width(image, call.channels_first() ? 1 : -1);
    convolution.groups = inner > 0 ? std::max<int64_t>(channels / inner, 1) : 1;
  }
  Integers channels_first{std::ssize(*kernel) - 1, std::ssize(*kernel) - 2};
  for (int64_t axis = 0; axis < std::ssize(*kernel) - 2; ++axis) channels_first.push_back(axis);
  return {call.step(convolution, {image, call.step(Transpose{channels_first}, {weights})})};
}

ValueIds resized(Call& call, Resize resize) {
  ValueIds operands{resize.method == "nearest" ? subject_of(call) : call.as_float(subject_of(call))};
  for (const std::string_view keeps_aspect : {"crop_to_aspect_ratio", "pad_to_aspect_ratio"}) {
    if (call(keeps_aspect).flag(false))
      return {fitted(call, operands[0], std::string(keeps_aspect), call("size").each(2))};
  }
  resize.sizes = call.argument(call("size", 1).required(), operands);
  resize.axes = call.channels_first() ? Integers{-2, -1} : Integers{-3, -2};
  if (call("preserve_aspect_ratio").flag(false)) resize.aspect = Resize::Aspect::kNotLarger;
  return {call.step(resize, operands)};
}

ValueIds legacy_resize_operator(Call& call, const std::string& method) {
  return resized(call,
                 legacy_resize_of(method, call("align_corners").flag(false), call("half_pixel_centers").flag(false)));
}

ValueIds resize_operator(Call& call) {
  if (op_of(call).find("v1") == std::string::npos) return resized(call, resize_of(call, "bilinear"));
  constexpr auto kNumberedMethods = std::to_array<const char*>({"bilinear", "nearest", "bicubic", "area"});
  const Setting method = call("method");
  if (method.json().is_text()) return legacy_resize_operator(call, method.word(""));
  if (method.integer(0) < 0 || method.integer(0) >= std::ssize(kNumberedMethods)) method.refuse("0 to 3");
  return legacy_resize_operator(call, kNumberedMethods[method.integer(0)]);
}

// Each axis gives two of: the margin before, the margin after and the target size.
ValueIds image_margin_operator(Call& call, std::string_view kind, int64_t sign) {
  ValueId image = subject_of(call);
  int64_t axis = call.channels_first() ? -2 : -3;
  for (const auto& [near, far, target] :
       {std::tuple("top", "bottom", "target_height"), {"left", "right", "target_width"}}) {
    const std::string near_name = fmt::format("{}_{}", near, kind);
    const std::string far_name = fmt::format("{}_{}", far, kind);
    const int64_t change = sign * (call(target).integer(0) - call.width(image, axis));
    const bool both = call(near_name).given() && call(far_name).given();
    if (!both && call.width(image, axis) == 0) throw Untranslatable{"its margins depend on a size that is open"};
    const int64_t before = call(near_name).integer(change - call(far_name).integer(0));
    const int64_t after = call(far_name).integer(change - before);
    image = call.step(Pad{{sign * before, sign * after}, {axis++}}, {image});
  }
  return {image};
}

ValueIds block_operator(Call& call) {
  const BlockShuffle shuffle{.to_space = operator_key(call) == "depthtospace",
                             .block = call("block_size").count(),
                             .channels_last = !call.channels_first()};
  return {call.step(shuffle, {subject_of(call)})};
}

ValueIds recolored(Call& call, int from, int to) {
  const std::string signature = call.channels_first() ? fmt::format("[..., {}, H, W] -> [..., {}, H, W]", from, to)
                                                      : fmt::format("[..., {}] -> [..., {}]", from, to);
  return {call.step(Pattern{operator_key(call), signature, {}, Family::kArithmetic}, {subject_of(call)})};
}

ValueIds normalizing_operator(Call& call, std::string function, double epsilon) {
  const ValueId input = subject_of(call);
  const Integers axes = call("axis|dim").given() ? call("axis|dim").integers() : Integers{-1};
  if (axes.empty()) call("axis").refuse("at least one axis");
  return {call.step(Normalize{std::move(function), axes[0], axes, call("epsilon").real(epsilon)}, {input})};
}

ValueIds attention_operator(Call& call) {
  const Pattern attention{.function = "attention",
                          .signature = "[N, T, heads, k], [N, S, groups, k], [N, S, groups, v] -> [N, T, heads, v]",
                          .group = Family::kAttention,
                          .multiply_adds = "N * T * S * heads * (k + v)"};
  return {call.step(attention, {call.operand("query", 0), call.operand("key", 1), call.operand("value", 2)})};
}

constexpr auto kNetworkOperators = std::to_array<Row>({
    {"maxpool maxpool1d maxpool2d maxpool3d", [](Call& call) { return pooling_operator(call, "max"); }},
    {"averagepool avgpool avgpool1d avgpool2d avgpool3d", [](Call& call) { return pooling_operator(call, "average"); }},
    {"extractpatches extractimagepatches", [](Call& call) { return pooling_operator(call, "patches"); }},
    {"adaptivemaxpool", [](Call& call) { return adaptive_pooling_operator(call, "max"); }},
    {"adaptiveaveragepool", [](Call& call) { return adaptive_pooling_operator(call, "average"); }},
    {"conv conv1d conv2d conv3d convolution depthwiseconv depthwiseconv2d convtranspose", convolution_operator},
    {"resize resizeimages", resize_operator},
    {"resizebilinear", [](Call& call) { return legacy_resize_operator(call, "bilinear"); }},
    {"resizebicubic", [](Call& call) { return legacy_resize_operator(call, "bicubic"); }},
    {"resizenearestneighbor", [](Call& call) { return legacy_resize_operator(call, "nearest"); }},
    {"resizewithpad resizewithcroporpad",
     [](Call& call) -> ValueIds {
       const Integers size{call("target_height").count(), call("target_width").count()};
       return {fitted(call, subject_of(call), operator_key(call), size)};
     }},
    {"padimages", [](Call& call) { return image_margin_operator(call, "padding", 1); }},
    {"cropimages", [](Call& call) { return image_margin_operator(call, "cropping", -1); }},
    {"depthtospace spacetodepth", block_operator},
    {"rgbtograyscale", [](Call& call) { return recolored(call, 3, 1); }},
    {"grayscaletorgb", [](Call& call) { return recolored(call, 1, 3); }},
    {"normalize l2normalize", [](Call& call) { return normalizing_operator(call, "l2", 0); }},
    {"layernorm", [](Call& call) { return normalizing_operator(call, "layer", 1e-7); }},
    {"rmsnorm", [](Call& call) { return normalizing_operator(call, "rms", 1e-7); }},
    {"dotproductattention", attention_operator},
});

}  // namespace

std::span<const Row> network_operators() { return kNetworkOperators; }

}  // namespace shapescope::keras
