#include "core/formats/keras/translate.h"
#include "core/ops/elementwise.h"

namespace shapescope::keras {
namespace {

Integers axis_setting(const Call& call) { return call("axis").given() ? call("axis").integers() : Integers{-1}; }

int64_t learned_vectors(const Call& call) { return int64_t{call("center").flag(true)} + call("scale").flag(true); }

// The sizes of the kept axes, and 1 elsewhere, without leading ones.
Shape kept_sizes(const Call& call, const Integers& axes) {
  const Shape sizes = call.built_shape(call.input());
  Shape kept(sizes.size(), 1);
  int64_t first = std::ssize(sizes);
  for (const int64_t listed : axes) {
    const int64_t axis = call.axis_of(call.input(), listed);
    kept[axis] = sizes[axis];
    first = std::min(first, axis);
  }
  return first == std::ssize(sizes) ? Shape{1} : Shape(kept.begin() + first, kept.end());
}

ValueIds normalization_of(Call& call, Normalize normalize) {
  const ValueId input = call.as_float(call.input());
  if (normalize.implied_vectors > 0) normalize.channels = call.width(input, normalize.axis);
  return {call.step(std::move(normalize), {input})};
}

// Each weight has one number for every combination of places on the axes.
ValueIds batch_normalization_over(Call& call, const Integers& axes) {
  const Shape shape = kept_sizes(call, axes);
  ValueId result = call.as_float(call.input());
  const auto apply = [&](std::string function, ValueId operand) {
    result = call.step(Elementwise{std::move(function), Elementwise::Broadcast::kOntoFirst}, {result, operand});
  };
  apply("sub", call.weight("moving_mean", shape));
  apply("mul", call.step(Map{"rsqrt"}, {call.weight("moving_variance", shape)}));
  if (call("scale").flag(true)) apply("mul", call.weight("gamma", shape));
  if (call("center").flag(true)) apply("add", call.weight("beta", shape));
  if (call("renorm").flag(false)) {
    for (const std::string_view name : {"moving_stddev", "renorm_mean", "renorm_stddev"})
      result = call.holding(result, name, shape);
  }
  return {result};
}

ValueIds batch_normalization_layer(Call& call) {
  const Integers axes = axis_setting(call);
  if (axes.size() != 1) return batch_normalization_over(call, axes);
  // Renormalization keeps a moving deviation, and a second mean and deviation.
  const int64_t statistics = call("renorm").flag(false) ? 5 : 2;
  return normalization_of(call, {.function = "batch",
                                 .axis = axes[0],
                                 .epsilon = call("epsilon").real(1e-3),
                                 .implied_vectors = statistics + learned_vectors(call)});
}

ValueIds over_axes(Call& call, std::string function, double epsilon, int64_t vectors) {
  const Integers axes = axis_setting(call);
  if (axes.empty()) call("axis").refuse("at least one axis");
  return normalization_of(call, {.function = std::move(function),
                                 .axis = axes[0],
                                 .axes = axes,
                                 .epsilon = call("epsilon").real(epsilon),
                                 .implied_vectors = vectors});
}

ValueIds layer_normalization_layer(Call& call) {
  if (call("rms_scaling").flag(false)) return over_axes(call, "rms", 1e-3, 1);
  return over_axes(call, "layer", 1e-3, learned_vectors(call));
}

ValueIds group_normalization_layer(Call& call) {
  const bool per_channel = call("groups").integer(-1) == -1;
  return normalization_of(call, {.function = per_channel ? "instance" : "group",
                                 .axis = call("axis").integer(-1),
                                 .epsilon = call("epsilon").real(1e-3),
                                 .groups = per_channel ? 0 : call("groups").count(),
                                 .implied_vectors = learned_vectors(call)});
}

ValueIds spectral_normalization_layer(Call& call) {
  const Json inner = call("layer").required();
  const ValueId result = translate_wrapped(call, inner, {call.input()})[0];
  // One number for each entry of the kernel's last axis, which holds the inputs of a transposed convolution.
  const Call wrapped = call.wrapped(inner, {});
  const int64_t width = wrapped.class_name().ends_with("Transpose")
                            ? call.width(call.input(), wrapped.channels_first() ? 1 : -1)
                            : wrapped("units|filters|output_dim").count(1);
  return {call.holding(result, "vector_u", {1, width})};
}

ValueIds feature_normalization_layer(Call& call) {
  const Shape shape = kept_sizes(call, call("axis").integers());
  // Statistics that were given, not adapted, are no weights.
  const bool adapted = !call("mean").given();
  const auto statistic = [&](std::string_view name) {
    return adapted ? call.weight(name, shape) : call.draft().add_literal({ElementType::kFloat32, shape});
  };
  const ValueId mean = statistic("mean");
  const ValueId deviation = call.step(Map{"sqrt"}, {statistic("variance")});
  const auto apply = [&](std::string function, ValueId value, ValueId operand) {
    return call.step(Elementwise{std::move(function)}, {value, operand});
  };
  const ValueId input = call.as_float(call.input());
  const ValueId result = call("invert").flag(false) ? apply("add", apply("mul", input, deviation), mean)
                                                    : apply("div", apply("sub", input, mean), deviation);
  return {adapted ? call.holding(result, "count", {1}) : result};
}

constexpr auto kNormalizationLayers = std::to_array<Row>({
    {"BatchNormalization SyncBatchNormalization BatchNormalizationV1 BatchNormalizationV2", batch_normalization_layer},
    {"LayerNormalization", layer_normalization_layer},
    {"RMSNormalization", [](Call& call) { return over_axes(call, "rms", 1e-6, 1); }},
    {"UnitNormalization", [](Call& call) { return over_axes(call, "l2", 0, 0); }},
    {"GroupNormalization", group_normalization_layer},
    {"SpectralNormalization", spectral_normalization_layer},
    {"Normalization", feature_normalization_layer},
});

}  // namespace

std::span<const Row> normalization_layers() { return kNormalizationLayers; }

}  // namespace shapescope::keras
