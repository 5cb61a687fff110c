// The operations of an ML Program, in every version from iOS 15 on.
#include <array>

#include "core/formats/coreml/idioms.h"
#include "core/formats/coreml/program_operation.h"
#include "core/formats/coreml/program_value.h"
#include "core/formats/coreml/rules.h"
#include "core/ops/collection.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"
#include "core/ops/source.h"
#include "core/support/text.h"

namespace shapescope::coreml {
namespace {

void map_op(ProgramOperation& op) { op.finish(Map{op.function()}); }

void map_with_constants_op(ProgramOperation& op) { op.finish(Map{op.function(), op.real("alpha"), op.real("beta")}); }

void cast_op(ProgramOperation& op) { op.finish(Cast{op.stored_output().type}); }

void linear_activation_op(ProgramOperation& op) { op.finish(affine(op.real("alpha", 1), op.real("beta"))); }

void threshold_op(ProgramOperation& op) { op.finish(Elementwise{"max"}, {op.operand("x"), op.operand("alpha")}); }

void gelu_op(ProgramOperation& op) { finish_gelu(op, op.operand("x"), op.text("mode")); }

void clamped_relu_op(ProgramOperation& op) {
  finish_clamped_relu(op, op.operand("x"), op.real("alpha"), op.real("beta"));
}

// A vector with one value for each channel, lined up with axis 1 of x.
ValueId along_channels(ProgramOperation& op, std::string_view name) {
  const size_t rank = op.stored_sizes("x").size();
  const ValueId vector = op.operand(name);
  return rank > 2 ? op.step(Unsqueeze{last_axes(rank - 2)}, {vector}) : vector;
}

void prelu_op(ProgramOperation& op) {
  op.finish(Elementwise{"prelu", Elementwise::Broadcast::kOntoFirst}, {op.operand("x"), along_channels(op, "alpha")});
}

void parametric_softplus_op(ProgramOperation& op) {
  const Elementwise times{"mul", Elementwise::Broadcast::kOntoFirst};
  const ValueId inner = op.step(times, {op.operand("x"), along_channels(op, "beta")});
  op.finish(times, {op.step(Map{"softplus"}, {inner}), along_channels(op, "alpha")});
}

void softmax_op(ProgramOperation& op) { op.finish(AlongAxis{"softmax", {op.integer("axis", -1)}}); }

void argsort_op(ProgramOperation& op) { op.finish(AlongAxis{"arg_sort", {op.integer("axis", -1)}}); }

void cumsum_op(ProgramOperation& op) { op.finish(AlongAxis{"cum_sum", {op.integer("axis")}}); }

void reverse_op(ProgramOperation& op) {
  op.finish(AlongAxis{"reverse", op.has("axes") ? op.integers("axes") : last_axes(op.stored_sizes("x").size())});
}

void binary_op(ProgramOperation& op) { op.finish(Elementwise{op.function()}, {op.operand("x"), op.operand("y")}); }

void select_op(ProgramOperation& op) {
  op.finish(Elementwise{"where"}, {op.operand("cond"), op.operand("a"), op.operand("b")});
}

void quantize_op(ProgramOperation& op) {
  op.finish(Map{op.function()}, {op.operand("input"), op.operand("scale"), op.optional_operand("zero_point")});
}

void reduction_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Reduce reduce{op.function(), op.argument("axes", operands), op.flag("keep_dims")};
  op.finish(reduce, operands);
}

void arg_reduction_op(ProgramOperation& op) {
  op.finish(Reduce{op.function(), {op.integer("axis", -1)}, op.flag("keep_dims")});
}

void top_k_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const TopK top{op.argument("k", operands, {1}), op.integer("axis", -1)};
  op.finish(top, operands);
}

void rewriting_op(ProgramOperation& op) {
  ValueIds operands{op.operand(op.has("data") ? "data" : "x")};
  for (const std::string_view name : {"indices", "updates", "lengths", "update", "begin", "end"}) {
    if (op.has(name)) operands.push_back(op.operand(name));
  }
  op.finish(shape_keeper(op.function(), Family::kIndexing), operands);
}

void stack_op(ProgramOperation& op) { op.finish(Concat{op.integer("axis"), true}, op.operands("values")); }

// Scalars are joined into a vector.
void concat_op(ProgramOperation& op) {
  if (op.stored_sizes("values").empty()) return op.finish(Concat{0, true}, op.operands("values"));
  finish_concat(op, op.operands("values"), op.integer("axis"), op.flag("interleave"));
}

void split_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Split split{{op.integer("axis")}, op.argument("split_sizes", operands)};
  op.finish(split, operands);
}

void tile_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Tile tile{op.argument("reps", operands)};
  op.finish(tile, operands);
}

void fill_op(ProgramOperation& op) {
  ValueIds operands;
  const Fill fill{op.argument("shape", operands), op.argument("value", operands, {0}), op.stored_output().type};
  op.finish(fill, operands);
}

void fill_like_op(ProgramOperation& op) {
  ValueIds operands{op.operand("ref_tensor")};
  const Fill fill{Argument::shape_of(0), op.argument("value", operands, {0}), op.stored_output().type};
  op.finish(fill, operands);
}

void random_op(ProgramOperation& op) {
  ValueIds operands;
  const Fill fill{op.argument("shape", operands), {}, op.stored_output().type};
  op.finish(fill, operands);
}

void categorical_op(ProgramOperation& op) { op.finish(categorical_samples(op.integer("size", 1))); }

void range_op(ProgramOperation& op) {
  op.finish(Arange{}, {op.operand("start"), op.operand("end"), op.operand("step")});
}

void shape_op(ProgramOperation& op) { op.finish(ShapeOf{}); }

void non_zero_op(ProgramOperation& op) { op.finish(NonZero{.count_first = true}); }

void one_hot_op(ProgramOperation& op) {
  ValueIds operands{op.operand("indices")};
  const OneHot one_hot{op.argument("one_hot_vector_size", operands), op.integer("axis", -1)};
  op.finish(one_hot, operands);
}

// From iOS 17 on there is no score threshold, and the boxes are on the last axis.
void suppression_op(ProgramOperation& op) {
  ValueIds operands{op.operand("boxes"), op.operand("scores")};
  const Pattern suppression = box_suppression(op.argument("max_boxes", operands), !op.has("score_threshold"));
  op.finish(suppression, operands);
}

void pad_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Integers amounts = op.stored_sizes("pad");
  const std::string_view mode = op.text("mode", "constant");
  const Pad pad{.amounts = op.argument("pad", operands),
                .axes = amounts.size() == 1 && amounts[0] >= 0 ? Argument(last_axes(amounts[0] / 2)) : Argument(),
                .mode = std::string(mode == "replicate" ? "edge" : mode),
                .value = op.real("constant_val")};
  op.finish(pad, operands);
}

void flatten_op(ProgramOperation& op) { op.finish(Flatten{op.integer("axis", 1), true}); }

void expand_dims_op(ProgramOperation& op) { op.finish(Unsqueeze{op.integers("axes")}); }

void squeeze_op(ProgramOperation& op) { op.finish(op.has("axes") ? Squeeze{op.integers("axes"), true} : Squeeze{}); }

void transpose_op(ProgramOperation& op) { op.finish(Transpose{op.integers("perm")}); }

void reshape_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Reshape reshape{op.argument("shape", operands), Reshape::Zero::kCopiesFromRight};
  op.finish(reshape, operands);
}

void reshape_like_op(ProgramOperation& op) {
  const ValueId x = op.operand("x");
  ValueIds parts = op.operands("ref_tensors");
  const Integers begins = op.integers("begins");
  const Integers ends = op.integers("ends");
  const Integers open_ends = op.integers("end_masks");
  if (begins.size() != parts.size() || ends.size() != parts.size() || open_ends.size() != parts.size()) {
    reject_layer("begins, ends and end_masks must each have one entry for each of ref_tensors");
  }
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = op.step(ShapeOf{.start = begins[i], .end = open_ends[i] != 0 ? kNoGreatest : ends[i]}, {parts[i]});
  op.finish(Reshape{Argument::operand(1)}, {x, op.step(Concat{}, parts)});
}

void block_shuffle_op(ProgramOperation& op) {
  const std::string& name = op.layer().op;
  const bool to_space = name == "depth_to_space" || name == "pixel_shuffle";
  const bool pixels = name.starts_with("pixel");
  op.finish(BlockShuffle{.to_space = to_space,
                         .block = op.integer(!pixels    ? "block_size"
                                             : to_space ? "upscale_factor"
                                                        : "downscale_factor"),
                         .channel_major = pixels});
}

void batch_shuffle_op(ProgramOperation& op) {
  const bool to_space = op.has("crops");
  ValueIds operands{op.operand("x")};
  const BatchShuffle shuffle{to_space, op.integers("block_shape"),
                             op.argument(to_space ? "crops" : "paddings", operands), 2};
  op.finish(shuffle, operands);
}

void slice_by_index_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Slice slice{.starts = op.argument("begin", operands),
                    .ends = op.argument("end", operands),
                    .steps = op.argument("stride", operands),
                    .open_starts = as_mask(op.integers("begin_mask")),
                    .open_ends = as_mask(op.integers("end_mask")),
                    .single_cells = as_mask(op.integers("squeeze_mask"))};
  op.finish(slice, operands);
}

void slice_by_size_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const Slice slice{
      .starts = op.argument("begin", operands), .ends = op.argument("size", operands), .ends_are_sizes = true};
  op.finish(slice, operands);
}

void sliding_windows_op(ProgramOperation& op) {
  op.finish(SlidingWindows{op.integer("axis"), op.integer("size"), op.integer("stride", 1)});
}

void gather_op(ProgramOperation& op) {
  op.finish(Gather{{op.integer("axis")}, op.integer("batch_dims")}, {op.operand("x"), op.operand("indices")});
}

void gather_along_axis_op(ProgramOperation& op) {
  op.finish(GatherElements{op.integer("axis")}, {op.operand("x"), op.operand("indices")});
}

void gather_nd_op(ProgramOperation& op) {
  op.finish(GatherNd{op.integer("batch_dims")}, {op.operand("x"), op.operand("indices")});
}

Sampling program_sampling(const ProgramOperation& op) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"STRICT_ALIGN_CORNERS", "ALIGN_CORNERS", "DEFAULT", "OFFSET_CORNERS", "UNALIGN_CORNERS"});
  const auto found = std::ranges::find(kNames, op.text("sampling_mode", "DEFAULT"));
  if (found == kNames.end()) reject_layer(fmt::format("there is no sampling mode '{}'", op.text("sampling_mode")));
  return static_cast<Sampling>(found - kNames.begin());
}

// Either size may be computed.
void resize_to_size_op(ProgramOperation& op) {
  Resize resize = op.function() == "linear" ? bilinear_resize(program_sampling(op)) : nearest_resize();
  ValueIds operands{op.operand("x")};
  if (op.is_computed("target_size_height") || op.is_computed("target_size_width")) {
    const auto as_vector = [&](std::string_view name) { return op.step(Reshape{{1}}, {op.operand(name)}); };
    operands.push_back(op.step(Concat{}, {as_vector("target_size_height"), as_vector("target_size_width")}));
    resize.sizes = Argument::operand(1);
  } else {
    resize.sizes = {op.integer("target_size_height", 1), op.integer("target_size_width", 1)};
  }
  op.finish(resize, operands);
}

void upsample_op(ProgramOperation& op) {
  const Sampling sampling = op.flag("align_corners", true)        ? Sampling::kStrictAlignCorners
                            : op.flag("half_pixel_centers", true) ? Sampling::kCenter
                                                                  : Sampling::kTopLeft;
  op.finish(with_scales(op.function() == "linear" ? bilinear_resize(sampling) : nearest_resize(),
                        {op.real("scale_factor_height", 1), op.real("scale_factor_width", 1)}));
}

// The last `resized_dims` entries of `shape` count, and a stated 0 keeps its axis.
void resize_op(ProgramOperation& op) {
  Resize resize =
      op.text("interpolation_mode", "LINEAR") == "LINEAR" ? bilinear_resize(program_sampling(op)) : nearest_resize();
  const Integers axes = last_axes(static_cast<size_t>(op.integer("resized_dims")));
  if (axes.empty()) reject_layer("resized_dims must be 1 or more");
  ValueIds operands{op.operand("x")};
  if (op.is_computed("shape")) {
    operands.push_back(op.step(Slice{{axes.front()}, {kNoGreatest}}, {op.operand("shape")}));
    resize.sizes = Argument::operand(1);
    resize.axes = axes;
    return op.finish(resize, operands);
  }
  const Integers shape = op.integers("shape");
  if (shape.size() < axes.size())
    reject_layer(fmt::format("resized_dims is {}, but shape is {}", axes.size(), to_string(shape)));
  Integers changed;
  Integers sizes;
  for (const int64_t axis : axes) {
    if (shape.end()[axis] == 0) continue;
    changed.push_back(axis);
    sizes.push_back(shape.end()[axis]);
  }
  if (changed.empty()) return op.finish(Map{"identity"}, operands);
  resize.axes = changed;
  resize.sizes = sizes;
  op.finish(resize, operands);
}

void crop_op(ProgramOperation& op) {
  Integers amounts = op.integers("crop_height");
  std::ranges::copy(op.integers("crop_width"), std::back_inserter(amounts));
  op.finish(plane_crop(amounts));
}

// From iOS 17 on the boxes are N×4, and the result has rank 4.
void crop_resize_op(ProgramOperation& op) {
  const Integers size{op.integer("target_height", 1), op.integer("target_width", 1)};
  if (op.has("roi"))
    return op.finish(CropResize{size, coordinates_of(program_sampling(op))}, {op.operand("x"), op.operand("roi")});
  op.finish(Pattern{"crop_resize",
                    "[_, C, H, W], [R, 4], [R] -> [R, C, height, width]",
                    {{"height", {size[0]}}, {"width", {size[1]}}},
                    Family::kResize},
            {op.operand("x"), op.operand("boxes"), op.optional_operand("box_indices")});
}

void affine_op(ProgramOperation& op) {
  op.finish(Pattern{"affine_sample",
                    "[N, C, H, W], [_, 6] -> [N, C, height, width]",
                    {{"height", {op.integer("output_height")}}, {"width", {op.integer("output_width")}}},
                    Family::kResize},
            {op.operand("x"), op.operand("transform_matrix")});
}

void resample_op(ProgramOperation& op) {
  op.finish(Pattern{"grid_sample", "[N, C, _, _], [N, H, W, 2] -> [N, C, H, W]", {}, Family::kResize},
            {op.operand("x"), op.operand("coordinates")});
}

Window program_window(const ProgramOperation& op) {
  Window window{
      .kernel = op.integers("kernel_sizes"), .strides = op.integers("strides"), .dilations = op.integers("dilations")};
  const std::string padding = lower_case(op.text("pad_type", "valid"));
  if (padding == "custom") {
    set_paddings(window, op.integers("pad"));
  } else if (padding == "same" || padding == "same_lower") {
    window.padding = padding == "same" ? Padding::kSameUpper : Padding::kSameLower;
  } else if (padding != "valid") {
    reject_layer(fmt::format("there is no pad_type '{}'", padding));
  }
  return window;
}

// Only a padded axis drops a last window that would start beyond the input. Where that tells the axes apart, each
// gets the padding at its end that gives the same windows without rounding up.
void round_up(Window& window) {
  const size_t axes = window.kernel.size();
  const auto is_padded = [&](size_t axis) {
    return axis < window.pads_before.size() && (window.pads_before[axis] > 0 || window.pads_after[axis] > 0);
  };
  size_t padded = 0;
  for (size_t axis = 0; axis < axes; ++axis) padded += is_padded(axis) ? 1 : 0;
  if (padded == axes || windows_touch(window)) {
    window.rounding = WindowRounding::kCeilInside;
  } else if (padded == 0 || window.strides.size() != axes || window.pads_after.size() != axes) {
    window.rounding = WindowRounding::kCeil;
  } else {
    for (size_t axis = 0; axis < axes; ++axis) {
      const Dim end = Dim(window.pads_after[axis]) + window.strides[axis] - 1;
      window.pads_after[axis] = (is_padded(axis) ? min(end, Dim(window.kernel[axis]) - 1) : end).value();
    }
  }
}

void pool_op(ProgramOperation& op) {
  Pool pool{.function = op.function(),
            .window = program_window(op),
            .counts_padding = op.function() == "average" && !op.flag("exclude_padding_from_average")};
  if (op.flag("ceil_mode") && pool.window.padding == Padding::kExplicit) round_up(pool.window);
  op.finish(pool);
}

void convolution_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x"), op.operand("weight"), op.optional_operand("bias")};
  Convolution convolution{.window = program_window(op), .groups = op.integer("groups", 1)};
  if (op.layer().op == "conv_transpose") {
    convolution.transposed = true;
    convolution.weights = Convolution::Weights::kInOut;
    convolution.output_size = op.argument("output_shape", operands);
  }
  op.finish(convolution, operands);
}

void linear_op(ProgramOperation& op) {
  op.finish(Dense{}, {op.operand("x"), op.operand("weight"), op.optional_operand("bias")});
}

void matmul_op(ProgramOperation& op) {
  op.finish(MatMul{op.flag("transpose_x"), op.flag("transpose_y")}, {op.operand("x"), op.operand("y")});
}

void einsum_op(ProgramOperation& op) { op.finish(Einsum{std::string(op.text("equation"))}, op.operands("values")); }

void attention_op(ProgramOperation& op) {
  ValueId scores = op.step(MatMul{.transpose_b = true}, {op.operand("query"), op.operand("key")});
  if (op.has("attn_mask"))
    scores = op.step(Elementwise{"add", Elementwise::Broadcast::kOntoFirst}, {scores, op.operand("attn_mask")});
  op.finish(MatMul{}, {op.step(AlongAxis{"softmax"}, {scores}), op.operand("value")});
}

void normalize_op(ProgramOperation& op) {
  Normalize normalize{.function = op.function(), .epsilon = op.real("epsilon", 1e-5)};
  if (normalize.function == "layer") {
    const Integers axes = op.integers("axes");
    const int64_t rank = std::ssize(op.stored_sizes("x"));
    const auto is_same_axis = [&](int64_t axis, int64_t from_end) {
      return axis == from_end || axis == from_end + rank;
    };
    normalize.axis = -std::ssize(axes);
    if (!std::ranges::equal(axes, last_axes(axes.size()), is_same_axis)) normalize.axes = axes;
  }
  ValueIds operands{op.operand("x")};
  for (const std::string_view name : {"gamma", "beta", "mean", "variance"})
    operands.push_back(op.optional_operand(name));
  op.finish(normalize, operands);
}

void l2_norm_op(ProgramOperation& op) {
  op.finish(Normalize{.function = "l2", .axes = last_axes(3), .epsilon = op.real("epsilon", 1e-6)});
}

void local_response_norm_op(ProgramOperation& op) { op.finish(Normalize{"lrn"}); }

void recurrent_op(ProgramOperation& op) {
  const Integers recursion = op.stored_sizes("weight_hh");
  const Integers input = op.stored_sizes("weight_ih");
  if (recursion.size() != 2 || input.size() != 2) reject_layer("weight_ih and weight_hh must be matrices");
  const std::string_view direction = op.text("direction", "forward");
  ValueIds operands{op.operand("x"), op.operand("initial_h")};
  if (op.function() == "lstm") operands.push_back(op.operand("initial_c"));
  const Recurrent recurrent{.cell = op.function(),
                            .hidden = recursion[1],
                            .in_features = input[1],
                            .directions = direction == "bidirectional" ? 2 : 1,
                            .input_axes = "TNC",
                            .output_axes = op.flag("output_sequence") ? "TNC" : "1NC",
                            .state_count = operands.size() - 1};
  for (const std::string_view name : {"weight_ih", "weight_hh", "bias", "input_bias", "peephole", "weight_ih_back",
                                      "weight_hh_back", "bias_back", "peephole_back"}) {
    if (op.has(name)) operands.push_back(op.operand(name));
  }
  finish_recurrent(op, recurrent, operands, direction == "reverse");
}

void classify_op(ProgramOperation& op) {
  op.finish(Classify{constant_list_length(op.literal("classes")), op.stored_output().type},
            {op.operand("probabilities")});
}

void make_list_op(ProgramOperation& op) {
  const Declared list = op.stored_output();
  if (!list.shape) give_up_on_layer("the file does not give the shape of the list's items");
  ValueIds operands;
  const Argument length = op.argument("init_length", operands, {1});
  op.finish(MakeList{list.type, sizes_of(list), op.flag("dynamic_length", true) ? Argument() : length}, operands);
}

void list_write_op(ProgramOperation& op) {
  op.finish(WriteToList{}, {op.operand("ls"), op.operand(op.has("index") ? "index" : "indices"), op.operand("value")});
}

void list_read_op(ProgramOperation& op) {
  op.finish(ItemAt{Argument::operand(1)}, {op.operand("ls"), op.operand("index")});
}

void list_gather_op(ProgramOperation& op) { op.finish(GatherFromList{}, {op.operand("ls"), op.operand("indices")}); }

void list_length_op(ProgramOperation& op) { op.finish(CountItems{}, {op.operand("ls")}); }

void read_state_op(ProgramOperation& op) { op.finish(Map{"identity"}, {op.operand("input")}); }

void write_state_op(ProgramOperation& op) {
  op.finish(Pattern{"write_state", "[...], [...] -> _", {}, Family::kOther}, {op.operand("input"), op.operand("data")});
}

void custom_op(ProgramOperation& op) {
  give_up_on_layer(
      fmt::format("the app supplies the custom layer '{}', so its shapes are unknown", op.text("class_name")));
}

constexpr auto kOperationRows = std::to_array<OperationRow>({
    {"abs", map_op, "abs"},
    {"acos", map_op, "acos"},
    {"add", binary_op, "add"},
    {"affine", affine_op},
    {"argsort", argsort_op},
    {"asin", map_op, "asin"},
    {"atan", map_op, "atan"},
    {"atanh", map_op, "atanh"},
    {"avg_pool", pool_op, "average"},
    {"band_part", rewriting_op, "band_part"},
    {"batch_norm", normalize_op, "batch"},
    {"batch_to_space", batch_shuffle_op},
    {"cast", cast_op},
    {"ceil", map_op, "ceil"},
    {"clamped_relu", clamped_relu_op},
    {"classify", classify_op},
    {"clip", map_with_constants_op, "clip"},
    {"concat", concat_op},
    {"conv", convolution_op},
    {"conv_quantized", convolution_op},
    {"conv_transpose", convolution_op},
    {"cos", map_op, "cos"},
    {"cosh", map_op, "cosh"},
    {"crop", crop_op},
    {"crop_resize", crop_resize_op},
    {"cumsum", cumsum_op},
    {"custom_layer", custom_op},
    {"depth_to_space", block_shuffle_op},
    {"dequantize", quantize_op, "dequantize"},
    {"einsum", einsum_op},
    {"elu", map_with_constants_op, "elu"},
    {"equal", binary_op, "equal"},
    {"erf", map_op, "erf"},
    {"exp", map_op, "exp"},
    {"exp2", map_op, "exp2"},
    {"expand_dims", expand_dims_op},
    {"fill", fill_op},
    {"fill_like", fill_like_op},
    {"flatten2d", flatten_op},
    {"floor", map_op, "floor"},
    {"floor_div", binary_op, "floor_div"},
    {"gather", gather_op},
    {"gather_along_axis", gather_along_axis_op},
    {"gather_nd", gather_nd_op},
    {"gelu", gelu_op},
    {"greater", binary_op, "greater"},
    {"greater_equal", binary_op, "greater_or_equal"},
    {"gru", recurrent_op, "gru"},
    {"identity", map_op, "identity"},
    {"instance_norm", normalize_op, "instance"},
    {"inverse", map_op, "reciprocal"},
    {"l2_norm", l2_norm_op},
    {"l2_pool", pool_op, "l2"},
    {"layer_norm", normalize_op, "layer"},
    {"leaky_relu", map_with_constants_op, "leaky_relu"},
    {"less", binary_op, "less"},
    {"less_equal", binary_op, "less_or_equal"},
    {"linear", linear_op},
    {"linear_activation", linear_activation_op},
    {"list_gather", list_gather_op},
    {"list_length", list_length_op},
    {"list_read", list_read_op},
    {"list_scatter", list_write_op},
    {"list_write", list_write_op},
    {"local_response_norm", local_response_norm_op},
    {"log", map_op, "log"},
    {"logical_and", binary_op, "and"},
    {"logical_not", map_op, "not"},
    {"logical_or", binary_op, "or"},
    {"logical_xor", binary_op, "xor"},
    {"lstm", recurrent_op, "lstm"},
    {"make_list", make_list_op},
    {"matmul", matmul_op},
    {"max_pool", pool_op, "max"},
    {"maximum", binary_op, "max"},
    {"minimum", binary_op, "min"},
    {"mod", binary_op, "mod"},
    {"mul", binary_op, "mul"},
    {"non_maximum_suppression", suppression_op},
    {"non_zero", non_zero_op},
    {"not_equal", binary_op, "not_equal"},
    {"one_hot", one_hot_op},
    {"pad", pad_op},
    {"pixel_shuffle", block_shuffle_op},
    {"pixel_unshuffle", block_shuffle_op},
    {"pow", binary_op, "pow"},
    {"prelu", prelu_op},
    {"quantize", quantize_op, "quantize"},
    {"random_bernoulli", random_op},
    {"random_categorical", categorical_op},
    {"random_normal", random_op},
    {"random_uniform", random_op},
    {"range_1d", range_op},
    {"read_state", read_state_op},
    {"real_div", binary_op, "div"},
    {"reduce_argmax", arg_reduction_op, "arg_max"},
    {"reduce_argmin", arg_reduction_op, "arg_min"},
    {"reduce_l1_norm", reduction_op, "l1"},
    {"reduce_l2_norm", reduction_op, "l2"},
    {"reduce_log_sum", reduction_op, "log_sum"},
    {"reduce_log_sum_exp", reduction_op, "log_sum_exp"},
    {"reduce_max", reduction_op, "max"},
    {"reduce_mean", reduction_op, "mean"},
    {"reduce_min", reduction_op, "min"},
    {"reduce_prod", reduction_op, "prod"},
    {"reduce_sum", reduction_op, "sum"},
    {"reduce_sum_square", reduction_op, "sum_square"},
    {"relu", map_op, "relu"},
    {"relu6", map_op, "relu6"},
    {"resample", resample_op},
    {"reshape", reshape_op},
    {"reshape_like", reshape_like_op},
    {"resize", resize_op},
    {"resize_bilinear", resize_to_size_op, "linear"},
    {"resize_nearest_neighbor", resize_to_size_op, "nearest"},
    {"reverse", reverse_op},
    {"reverse_sequence", rewriting_op, "reverse_sequence"},
    {"rnn", recurrent_op, "rnn"},
    {"round", map_op, "round"},
    {"rsqrt", map_op, "rsqrt"},
    {"scaled_dot_product_attention", attention_op},
    {"scaled_tanh", map_with_constants_op, "scaled_tanh"},
    {"scatter", rewriting_op, "scatter"},
    {"scatter_along_axis", rewriting_op, "scatter_elements"},
    {"scatter_nd", rewriting_op, "scatter_nd"},
    {"select", select_op},
    {"shape", shape_op},
    {"sigmoid", map_op, "sigmoid"},
    {"sigmoid_hard", map_with_constants_op, "hard_sigmoid"},
    {"sign", map_op, "sign"},
    {"silu", map_op, "silu"},
    {"sin", map_op, "sin"},
    {"sinh", map_op, "sinh"},
    {"slice_by_index", slice_by_index_op},
    {"slice_by_size", slice_by_size_op},
    {"slice_update", rewriting_op, "slice_update"},
    {"sliding_windows", sliding_windows_op},
    {"softmax", softmax_op},
    {"softplus", map_op, "softplus"},
    {"softplus_parametric", parametric_softplus_op},
    {"softsign", map_op, "softsign"},
    {"space_to_batch", batch_shuffle_op},
    {"space_to_depth", block_shuffle_op},
    {"split", split_op},
    {"sqrt", map_op, "sqrt"},
    {"square", map_op, "square"},
    {"squeeze", squeeze_op},
    {"stack", stack_op},
    {"sub", binary_op, "sub"},
    {"tan", map_op, "tan"},
    {"tanh", map_op, "tanh"},
    {"threshold", threshold_op},
    {"thresholded_relu", map_with_constants_op, "thresholded_relu"},
    {"tile", tile_op},
    {"topk", top_k_op},
    {"transpose", transpose_op},
    {"upsample_bilinear", upsample_op, "linear"},
    {"upsample_nearest_neighbor", upsample_op, "nearest"},
    {"write_state", write_state_op},
});
static_assert(std::ranges::is_sorted(kOperationRows, {}, &OperationRow::name));

}  // namespace

const OperationRow* find_operation_row(std::string_view name) {
  const auto found = std::ranges::lower_bound(kOperationRows, name, {}, &OperationRow::name);
  return found != kOperationRows.end() && found->name == name ? &*found : nullptr;
}

}  // namespace shapescope::coreml
