// Resizing, padding, shuffling pixels and sampling on grids.
#include "core/formats/aten/numbers.h"
#include "core/formats/aten/tables.h"
#include "core/formats/aten/windows.h"
#include "core/ops/derivation.h"
#include "core/ops/elementwise.h"
#include "core/ops/fold.h"
#include "core/ops/listed.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/sampling.h"
#include "core/ops/slice.h"
#include "core/ops/specialized.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::aten {
namespace {

// PyTorch multiplies by a scale in float64.
void infer_upsampling(const Resize& op, Derivation& why) {
  const Integers axes = why.integers(op.axes, "axes");
  const Shape& shape = why.shape(0, axes.size() + 2);
  for (const size_t axis : why.axes(axes, shape.size())) {
    why.role({0, axis}, AxisRole::kSpace);
    if (shape[axis].is(0)) why.fail("axis {} of {} is empty", axis, shape);
  }
  if (why.given(op.sizes) && !why.try_scalars(op.sizes).value_or(Scalars(1)).empty()) return op.Resize::infer(why);
  const Scalars factors = why.scalars(op.scales, "scale factors");
  if (factors.size() != axes.size()) why.fail("there are {} scale factors for {} axes", factors.size(), axes.size());
  Output out = why.output();
  out.keep(0, 0, 2);
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    const std::optional<double> factor = factors[axis - 2].number();
    const Scalar product =
        factor ? scaled_size(shape[axis], *factor, /*is_rounded_down=*/true) : beyond_us(ElementType::kFloat64);
    const Dim size = fold_cast(product, ElementType::kInt64).whole().value_or(Dim::unknown());
    why.require(At{0, axis}, at_least(size, 1), "axis {} of {} would be resized to nothing", axis, shape);
    out.add(size.is_known() ? size : Dim::unknown({1, kNoGreatest})).from({0, axis}, LinkKind::kScaled);
    if (why.narrating() && factor)
      out.formula(fmt::format("floor(n * {})", *factor), {{"n", shape[axis], "input size"}});
  }
}

// `mode` is torch.nn.functional's word, or an operator's name that holds it.
Resize upsampling(std::string_view mode, size_t spatial, bool aligns_corners, bool antialias) {
  Resize resize{.axes = axes_from(2, spatial), .antialias = antialias, .convention = Resize::Convention::kPyTorch};
  if (mentions(mode, "nearest")) {
    const bool is_exact = mentions(mode, "exact");
    resize.coordinates = is_exact ? ResizeCoordinates::kTfHalfPixelForNn : ResizeCoordinates::kAsymmetric;
    resize.nearest_rounding = NearestRounding::kFloor;
    resize.preset = is_exact ? "torch:nearest-exact" : "torch:nearest";
    return resize;
  }
  if (mentions(mode, "linear")) {
    resize.method = ResizeMethod::kLinear;
    resize.preset = "torch:bilinear";
  } else if (mentions(mode, "bicubic")) {
    resize.method = ResizeMethod::kCubic;
    resize.preset = "torch:bicubic";
  } else if (mentions(mode, "lanczos")) {
    resize.method = ResizeMethod::kLanczos3;
    resize.preset = "torch:lanczos";
  } else {
    throw BadCall(fmt::format("there is no mode '{}'", mode));
  }
  if (aligns_corners) {
    resize.coordinates = ResizeCoordinates::kAlignCorners;
    resize.preset += ":align-corners";
  }
  if (antialias) {
    resize.cubic_coefficient = -0.5;
    resize.exclude_outside = true;
    resize.preset += ":antialias";
  }
  return resize;
}

void give_upsampling(Call& call, const Resize& resize, ValueIds operands) {
  // The two together put the samples where neither alone would.
  if (resize.antialias && resize.coordinates == ResizeCoordinates::kAlignCorners) call.mark_shape_only();
  call.give(with_rule(resize, infer_upsampling), std::move(operands));
}

void translate_upsample(Call& call) {
  constexpr Param kSize{1, "output_size"};
  const size_t spatial = spatial_axes_in(call.name());
  const bool is_nearest = mentions(call.name(), "nearest");
  const bool aligns_corners = !is_nearest && call.flag({2, "align_corners"});
  Resize resize = upsampling(call.name(), spatial, aligns_corners, call.name().ends_with("_aa"));
  ValueIds operands{call.tensor(kSelf)};
  if (call.has(kSize)) {
    // Scales beside a size stay unread: they move the samples in a way that the operation cannot say.
    resize.sizes = call.numbers(items_per_axis(call, kSize, spatial), operands);
  } else {
    resize.scales = call.numbers(items_per_axis(call, {is_nearest ? 2 : 3, "scale_factors"}, spatial), operands);
  }
  give_upsampling(call, resize, std::move(operands));
}

void translate_interpolate(Call& call) {
  constexpr Param kSize{1, "size"};
  constexpr Param kFactor{2, "scale_factor"};
  ValueIds operands{call.tensor(kSelf)};
  const std::string mode = call.text({3, "mode"}, "nearest");
  const size_t rank = call.rank(operands[0]);
  const size_t needed = mode == "linear" ? 3 : mode == "trilinear" ? 5 : 4;
  if (rank < 3 || rank > 5) throw BadCall(fmt::format("it takes 3, 4 or 5 axes, but the input has {}", rank));
  if (!mentions(mode, "nearest") && mode != "area" && rank != needed)
    throw BadCall(fmt::format("the mode '{}' takes {} axes, but the input has {}", mode, needed, rank));
  if (call.has(kSize) == call.has(kFactor)) throw BadCall("it needs one of size and scale_factor");
  const bool by_size = call.flag({5, "recompute_scale_factor"}) || mode == "area" || call.has(kSize);
  std::vector<Passed> targets = items_per_axis(call, call.has(kSize) ? kSize : kFactor, rank - 2);
  for (size_t i = 0; by_size && !call.has(kSize) && i < targets.size(); ++i) {
    const ValueId size = size_of_axis(call, operands[0], static_cast<int64_t>(i) + 2);
    targets[i] = Passed::of_computed(scaled_and_truncated(call, size, targets[i]));
  }
  const Argument listed = call.numbers(targets, operands);
  if (mode == "area") return call.give(AdaptivePool{.output_size = listed}, std::move(operands));
  Resize resize = upsampling(mode, rank - 2, call.flag({4, "align_corners"}), call.flag({6, "antialias"}));
  (by_size ? resize.sizes : resize.scales) = listed;
  give_upsampling(call, resize, std::move(operands));
}

void infer_padding(const Pad& op, Derivation& why) {
  const Integers axes = why.integers(op.axes, "axes");
  if (op.mode == PadMode::kConstant) {
    const Shape& shape = why.shape(0);
    if (shape.size() < axes.size()) why.fail("it pads the last {} axes, but the input is {}", axes.size(), shape);
    // PyTorch crops first.
    const Scalars amounts = why.try_scalars(op.amounts).value_or(Scalars());
    for (size_t i = 0; i < std::min(amounts.size() / 2, axes.size()); ++i) {
      if (!amounts[2 * i].whole() || !amounts[2 * i + 1].whole()) continue;
      const At at{0, why.axis(axes[i], shape.size())};
      const Dim cropped = max(0 - *amounts[2 * i].whole(), 0) + max(0 - *amounts[2 * i + 1].whole(), 0);
      if (!cropped.is(0))
        why.require(at, at_most(cropped, why.size(at)), "it crops {} from axis {} of {}", cropped, at.axis, shape);
    }
    return op.Pad::infer(why);
  }
  require_image(why, axes.size());
  const Scalars amounts = why.scalars(op.amounts, "amounts");
  for (size_t i = 0; op.mode == PadMode::kWrap && i < std::min(amounts.size(), 2 * axes.size()); ++i) {
    const At at{0, why.axis(axes[i / 2], why.shape(0).size())};
    if (!amounts[i].whole()) continue;
    why.require(at, at_most(*amounts[i].whole(), why.size(at)), "padding by {} would wrap around axis {} of {} twice",
                *amounts[i].whole(), at.axis, why.shape(0));
  }
  op.Pad::infer(why);
}

// PyTorch lists the last axis first.
void give_padding(Call& call, Param param, PadMode mode, std::optional<Param> value = {}) {
  const std::vector<Passed> listed = call.items(param);
  if (listed.size() % 2 != 0)
    throw BadCall(fmt::format("it has {} amounts, but needs two for each axis", listed.size()));
  ValueIds operands{call.tensor(kSelf)};
  if (listed.empty()) return call.give(operands[0]);
  std::vector<Passed> amounts;
  for (size_t end = listed.size(); end > 0; end -= 2) amounts.insert(amounts.end(), {listed[end - 2], listed[end - 1]});
  const int64_t count = std::ssize(listed) / 2;
  Pad pad{.axes = axes_from(-count, count), .mode = mode};
  pad.amounts = call.numbers(amounts, operands);
  if (value && call.peek(*value).value != kNoValue) {
    pad.constant = call.numbers(*value, operands);
  } else if (value) {
    pad.value = call.real(*value, 0);
  }
  // Where one side is cropped, PyTorch may still copy from what it crops.
  const bool crops = ranges::any_of(listed, [](const Passed& amount) { return amount.real < 0; });
  if (crops && mode != PadMode::kConstant) call.mark_shape_only();
  call.give(with_rule(std::move(pad), infer_padding), std::move(operands));
}

void translate_pad(Call& call) {
  constexpr std::pair<std::string_view, PadMode> kModes[] = {{"constant", PadMode::kConstant},
                                                             {"reflect", PadMode::kReflect},
                                                             {"replicate", PadMode::kEdge},
                                                             {"circular", PadMode::kWrap}};
  const std::string word = call.text({2, "mode"}, "constant");
  const auto mode = ranges::find(kModes, word, &std::pair<std::string_view, PadMode>::first);
  if (mode == std::end(kModes)) throw BadCall(fmt::format("there is no mode '{}'", word));
  give_padding(call, {1, "pad"}, mode->second, Param{3, "value"});
}

// The channels become groups × members, and those two change places.
void translate_channel_shuffle(Call& call) {
  const ValueId input = call.tensor(kSelf);
  const int64_t groups = call.integer({1, "groups"});
  const size_t rank = call.rank(input);
  if (rank < 3) throw BadCall(fmt::format("it takes 3 axes or more, but the input has {}", rank));
  const auto regrouped = [&](ValueId tensor, std::vector<Passed> sizes) {
    for (size_t axis = 2; axis < rank; ++axis)
      sizes.push_back(Passed::of_computed(size_of_axis(call, input, static_cast<int64_t>(axis))));
    ValueIds operands{tensor};
    const Reshape reshape{.target = call.numbers(sizes, operands), .kept_axes = 1};
    return call.step(reshape, std::move(operands));
  };
  Integers order = axes_from(0, rank + 1);
  std::swap(order[1], order[2]);
  const ValueId split = regrouped(input, {Passed::of_integer(groups), Passed::of_integer(-1)});
  call.give(regrouped(call.step(Transpose{order}, {split}), {Passed::of_integer(-1)}));
}

template <typename Enum>
Enum numbered_or_named(Call& call, Param numbered, Param named, std::initializer_list<std::string_view> words) {
  const bool is_named = call.name() == "grid_sample";
  const int64_t place =
      is_named ? ranges::find(words, call.text(named, *words.begin())) - words.begin() : call.integer(numbered);
  if (place < 0 || place >= std::ssize(words)) throw BadCall(fmt::format("its {} is not known", named.name));
  return static_cast<Enum>(place);
}

void translate_grid_sample(Call& call) {
  const GridSample sample{.method = numbered_or_named<GridSample::Method>(call, {2, "interpolation_mode"}, {2, "mode"},
                                                                          {"bilinear", "nearest", "bicubic"}),
                          .outside = numbered_or_named<GridSample::Outside>(
                              call, {3, "padding_mode"}, {3, "padding_mode"}, {"zeros", "border", "reflection"}),
                          .align_corners = call.flag({4, "align_corners"})};
  const auto infer_sample = [](const GridSample& op, Derivation& why) {
    const size_t rank = why.shape_of_at_least(0, 4).size();
    const Shape& grid = why.shape(1, rank);
    why.require(At{1, rank - 1}, equal(grid.back(), rank - 2), "the grid {} must end in {} coordinates", grid,
                rank - 2);
    op.GridSample::infer(why);
  };
  call.give(with_rule(sample, infer_sample), {call.tensor(kSelf), call.tensor({1, "grid"})});
}

void translate_affine_grid(Call& call) {
  ValueIds operands{call.tensor({0, "theta"})};
  const AffineGrid grid{.image_shape = call.numbers({1, "size"}, operands),
                        .align_corners = call.flag({2, "align_corners"})};
  const auto infer_grid = [](const AffineGrid& op, Derivation& why) {
    op.AffineGrid::infer(why);
    const std::optional<Dim> batch = why.scalars(op.image_shape, "size")[0].whole();
    if (!batch) return;
    why.require(At{0, 0}, equal(why.size({0, 0}), *batch), "there are {} matrices for a batch of {}", why.size({0, 0}),
                *batch);
  };
  call.give(with_rule(grid, infer_grid), std::move(operands));
}

constexpr CallRow kResamplingRows[] = {
    {"upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d _upsample_nearest_exact2d "
     "_upsample_nearest_exact3d upsample_linear1d upsample_bilinear2d upsample_trilinear3d upsample_bicubic2d "
     "_upsample_bilinear2d_aa _upsample_bicubic2d_aa _upsample_lanczos2d_aa",
     translate_upsample},
    {"interpolate", translate_interpolate},
    {"pad", translate_pad},
    {"constant_pad_nd", [](Call& call) { give_padding(call, {1, "pad"}, PadMode::kConstant, Param{2, "value"}); }},
    {"reflection_pad1d reflection_pad2d reflection_pad3d",
     [](Call& call) { give_padding(call, {1, "padding"}, PadMode::kReflect); }},
    {"replication_pad1d replication_pad2d replication_pad3d",
     [](Call& call) { give_padding(call, {1, "padding"}, PadMode::kEdge); }},
    {"pixel_shuffle",
     [](Call& call) {
       call.give(BlockShuffle{.block = call.integer({1, "upscale_factor"}), .channel_major = true},
                 {call.tensor(kSelf)});
     }},
    {"pixel_unshuffle",
     [](Call& call) {
       call.give(BlockShuffle{.to_space = false, .block = call.integer({1, "downscale_factor"}), .channel_major = true},
                 {call.tensor(kSelf)});
     }},
    {"channel_shuffle native_channel_shuffle", translate_channel_shuffle},
    {"grid_sample grid_sampler grid_sampler_2d grid_sampler_3d", translate_grid_sample},
    {"affine_grid affine_grid_generator", translate_affine_grid},
};

}  // namespace

CallTable resampling_rows() { return kResamplingRows; }

}  // namespace shapescope::aten
