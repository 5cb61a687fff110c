// Dense and embedding layers, activations, merges, reshapes, wrappers and Lambda.
#include <algorithm>

#include "core/formats/keras/functions.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "core/ops/listed.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"
#include "core/ops/source.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

ValueIds dense_layer(Call& call) {
  const ValueId input = call.as_float(call.input());
  const Dense dense{
      .out_features = call("units").count(), .in_features = call.width(input, -1), .bias = call("use_bias").flag(true)};
  return {activated(call, call.step(dense, {input}))};
}

ValueIds fourier_features_layer(Call& call) {
  const ValueId input = call.as_float(call.input());
  const Dense projection{
      .out_features = call("output_dim").count(), .in_features = call.width(input, -1), .bias = true};
  return {call.step(Map{"cos"}, {call.holding(call.step(projection, {input}), "kernel_scale", {1})})};
}

// Where each letter of an einsum term stands in a list of sizes. After an ellipsis, letters count from the end.
std::optional<size_t> place_of(char letter, std::string_view term, size_t count) {
  const size_t at = term.find(letter);
  if (at == term.npos) return std::nullopt;
  const size_t place = term.starts_with("...") ? count - (term.size() - at) : at;
  return place < count ? std::optional(place) : std::nullopt;
}

ValueIds einsum_dense_layer(Call& call) {
  const std::string equation(call("equation").required().text());
  const size_t comma = equation.find(',');
  const size_t arrow = equation.find("->");
  if (comma == equation.npos || arrow == equation.npos || arrow < comma || equation.size() > 200) {
    call("equation").refuse("like ab,bc->ac");
  }
  const std::string input_term = equation.substr(0, comma);
  const std::string output_term = equation.substr(arrow + 2);
  const ValueId input = call.as_float(call.input());
  const Shape input_sizes = call.built_shape(input);
  const Json stated = call("output_shape").required();
  std::vector<Json> output_sizes = stated.is_list() ? stated.items() : std::vector{stated};
  output_sizes.insert(output_sizes.begin(), Json());

  const auto size_of = [&](char letter) -> Dim {
    if (const auto place = place_of(letter, input_term, input_sizes.size())) return input_sizes[*place];
    const auto place = place_of(letter, output_term, output_sizes.size());
    if (!place) fail("neither the input nor output_shape gives a size for '{}' of {}", letter, equation);
    return Setting("output_shape", output_sizes[*place]).count();
  };
  Shape kernel;
  for (size_t i = comma + 1; i < arrow; ++i) kernel.push_back(size_of(equation[i]));
  ValueId result = call.step(Einsum{equation}, {input, call.weight("kernel", std::move(kernel))});

  const std::string_view bias_axes = call("bias_axes").json().text();
  if (const size_t first = output_term.find_first_of(bias_axes); first != output_term.npos) {
    Shape bias;
    for (const char letter : output_term.substr(first)) {
      if (letter != '.') bias.push_back(bias_axes.find(letter) != bias_axes.npos ? size_of(letter) : Dim(1));
    }
    if (output_term.ends_with("...") && input_sizes.size() + 3 > input_term.size()) {
      bias.resize(bias.size() + input_sizes.size() + 3 - input_term.size(), 1);
    }
    result = call.step(Elementwise{"add"}, {result, call.weight("bias", std::move(bias))});
  }
  return {activated(call, result)};
}

ValueIds embedding_layer(Call& call) {
  const int64_t rows = call("input_dim").count();
  const int64_t width = call("output_dim").count();
  ValueId result = call("reverse").flag(false)
                       ? call.step(Dense{rows, width}, {call.input()})
                       : call.step(Embedding{rows, width, call("mask_zero").flag(false)}, {call.input()});
  if (!call("tie_weights").flag(true)) result = call.holding(result, "reverse_embeddings", {width, rows});
  return {call.typed(result, ElementType::kFloat32)};
}

ValueIds prelu_layer(Call& call) {
  Shape slopes = call.built_shape(call.input());
  for (const int64_t axis : call("shared_axes").integers()) slopes[call.axis_of(call.input(), axis)] = 1;
  if (!slopes.empty()) slopes.erase(slopes.begin());
  return {call.step(Elementwise{"prelu", Elementwise::Broadcast::kOntoFirst},
                    {call.input(), call.weight("alpha", std::move(slopes))})};
}

ValueIds softmax_layer(Call& call) {
  const Integers axes = call("axis").integers();
  ValueId scores = call.input();
  for (const ValueId mask : call.tensors(call("mask")))
    scores = call.step(Elementwise{"mask"}, {scores, call.step(Cast{ElementType::kBool}, {mask})});
  return {call.step(AlongAxis{"softmax", axes.empty() ? Integers{-1} : axes}, {scores})};
}

// Unlike NumPy, Keras lines inputs of lower rank up by new axes after the batch.
ValueIds merge_layer(Call& call, std::string function) {
  call.input();
  ValueIds inputs = call.model_inputs();
  const auto rank_of = [&](ValueId value) { return call.draft().built(value).shape.value_or(Shape()).size(); };
  size_t rank = 0;
  for (const ValueId input : inputs) rank = std::max(rank, rank_of(input));
  for (ValueId& input : inputs) {
    if (rank_of(input) == 0 || rank_of(input) == rank) continue;
    input = call.step(Unsqueeze{axes_from(1, rank - rank_of(input))}, {input});
  }
  if (inputs.size() == 1) return inputs;
  return {call.step(Elementwise{std::move(function)}, std::move(inputs))};
}

ValueIds dot_layer(Call& call) {
  const Integers axes = call("axes").each(2, -INT32_MAX);
  ValueIds inputs{call.input(0), call.input(1)};
  std::array<std::string, 2> terms;
  std::string result = "a";
  char next = 'c';
  for (size_t side = 0; side < 2; ++side) {
    const int64_t summed = call.axis_of(inputs[side], axes[side]);
    if (summed == 0) fail("it cannot sum over the batch axis");
    for (int64_t axis = 0; axis < call.rank(inputs[side]); ++axis) {
      if (next > 'z') throw Untranslatable{"its inputs have too many axes"};
      terms[side] += axis == 0 ? 'a' : axis == summed ? 'b' : next++;
      if (terms[side].back() > 'b') result += terms[side].back();
    }
    if (call("normalize").flag(false)) {
      inputs[side] = call.step(Normalize{.function = "l2", .axis = summed, .axes = {summed}}, {inputs[side]});
    }
  }
  const ValueId product = call.step(Einsum{fmt::format("{},{}->{}", terms[0], terms[1], result)}, inputs);
  return {result.size() > 1 ? product : call.step(Unsqueeze{{1}}, {product})};
}

// With channels first, Keras moves them last before it flattens, so that weights carry over between the two orders.
ValueIds flatten_layer(Call& call) {
  ValueId input = call.input();
  if (call.channels_first() && call.rank(input) > 2) {
    Integers order = axes_from(0, call.rank(input));
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    input = call.step(Transpose{order}, {input});
  }
  const std::optional<Shape>& shape = call.draft().built(input).shape;
  if (shape && shape->size() == 1) return {call.step(Unsqueeze{{1}}, {input})};
  return {call.step(Flatten{}, {input})};
}

ValueIds reshape_layer(Call& call) {
  call("target_shape").required();
  ValueIds operands{call.input()};
  const Argument target = call.argument(call("target_shape").json(), operands);
  return {call.step(Reshape{.target = target, .kept_axes = 1}, operands)};
}

ValueIds permute_layer(Call& call) {
  call("dims").required();
  Integers order = call("dims").integers();
  order.insert(order.begin(), 0);
  return {call.step(Transpose{order}, {call.input()})};
}

ValueIds repeat_vector_layer(Call& call) {
  const Argument repeats{1, call("n").count(), 1};
  return {call.step(Tile{repeats}, {call.step(Unsqueeze{{1}}, {call.input()})})};
}

ValueIds time_distributed_layer(Call& call) {
  const Json inner = call("layer").required();
  // These treat all leading axes alike.
  const std::string_view name = inner["class_name"].text();
  if (name == "Dense" || name == "Activation" || name == "Dropout") {
    return translate_wrapped(call, inner, {call.input()});
  }
  ValueIds steps = call.model_inputs();
  for (ValueId& value : steps) value = fold_time(call, value);
  ValueIds outputs = translate_wrapped(call, inner, std::move(steps));
  for (ValueId& output : outputs) output = unfold_time(call, output, call.input());
  return outputs;
}

// The function is never run. A stated output_shape, which leaves the batch out, is believed.
ValueIds lambda_layer(Call& call) {
  const Json stated = call("output_shape").json();
  const bool several = stated.at(0).is_list();
  std::vector<std::string> shapes;
  for (const Json shape : several ? stated.items() : std::vector{stated}) {
    const std::optional<ShapeSpec> sizes = shape_spec_of(shape);
    if (!sizes) throw Untranslatable{"a Lambda's code is never run, and this one states no output_shape"};
    std::string& text = shapes.emplace_back("[N");
    for (const DimSpec& size : *sizes) text += size.is_fixed() ? fmt::format(", {}", size.range->least) : ", ?";
    text += ']';
  }
  const ValueId result = call.step(Unknown{}, call.all_tensors());
  return call.steps(Pattern{.function = "stated_shape", .signature = "_, [N, ...] -> " + join(shapes, ", ")},
                    {result, call.input()}, shapes.size());
}

// These two come with keras.applications.
ValueIds layer_scale_layer(Call& call) {
  return {call.step(Elementwise{"mul"}, {call.input(), call.weight("gamma", {call("projection_dim").count()})})};
}

ValueIds scaled_sum_layer(Call& call) {
  const ValueId scaled = call.step(Elementwise{"mul"}, {call.input(1), call.operand(call("scale").required())});
  return {call.step(Elementwise{"add"}, {call.input(0), scaled})};
}

ValueIds passing_layer(Call& call) {
  call.input();
  return call.model_inputs();
}

constexpr auto kCoreLayers = std::to_array<Row>({
    {"Dense TernaryDense", dense_layer},
    {"RandomFourierFeatures", fourier_features_layer},
    {"EinsumDense", einsum_dense_layer},
    {"Embedding ReversibleEmbedding", embedding_layer},
    {"Activation", [](Call& call) -> ValueIds { return {activated(call, call.input())}; }},
    {"ReLU ThresholdedReLU", [](Call& call) -> ValueIds { return {rectified(call, call.input())}; }},
    {"LeakyReLU",
     [](Call& call) {
       return call.steps(Map{"leaky_relu", call("negative_slope|alpha").real(0.3)}, {call.input()}, 1);
     }},
    {"ELU", [](Call& call) { return call.steps(Map{"elu", call("alpha").real(1)}, {call.input()}, 1); }},
    {"PReLU", prelu_layer},
    {"Softmax", softmax_layer},
    {"Dropout SpatialDropout#D AlphaDropout GaussianDropout GaussianNoise",
     [](Call& call) { return call.steps(Map{"dropout"}, {call.input()}, 1); }},
    {"Identity TFDIdentity Masking ActivityRegularization AddLoss AddMetric", passing_layer},
    {"Add", [](Call& call) { return merge_layer(call, "add"); }},
    {"Subtract", [](Call& call) { return merge_layer(call, "sub"); }},
    {"Multiply", [](Call& call) { return merge_layer(call, "mul"); }},
    {"Average", [](Call& call) { return merge_layer(call, "mean"); }},
    {"Maximum", [](Call& call) { return merge_layer(call, "max"); }},
    {"Minimum", [](Call& call) { return merge_layer(call, "min"); }},
    {"Concatenate TFDConcat",
     [](Call& call) { return call.steps(Concat{call("axis").integer(-1)}, passing_layer(call), 1); }},
    {"Dot", dot_layer},
    {"Flatten", flatten_layer},
    {"Reshape", reshape_layer},
    {"Permute", permute_layer},
    {"RepeatVector", repeat_vector_layer},
    {"TimeDistributed", time_distributed_layer},
    {"Lambda", lambda_layer},
    {"LayerScale", layer_scale_layer},
    {"CustomScaleLayer", scaled_sum_layer},
});

}  // namespace

std::span<const Row> core_layers() { return kCoreLayers; }

}  // namespace shapescope::keras
