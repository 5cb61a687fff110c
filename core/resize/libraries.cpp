#include "core/resize/libraries.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

// Each library is a base policy and a table of choices: its methods, and the options that go with them.
namespace shapescope::resize {
namespace {

// One word of a preset's name, what it adds to the library's call, and what it does to the policy.
struct Choice {
  std::string word;  // empty for an option that is left out
  std::string argument;
  std::function<void(Policy&)> apply = [](Policy&) {};
};
using Choices = std::vector<Choice>;

// Sets fields, given as pairs of a member and its value.
template <typename Value, typename... More>
std::function<void(Policy&)> sets(Value Policy::* field, std::type_identity_t<Value> value, More... more) {
  return [=](Policy& policy) {
    policy.*field = value;
    if constexpr (sizeof...(more) > 0) sets(more...)(policy);
  };
}

struct Family {
  Library library;
  Policy base;
  // In a call, $ stands for the arguments of the method and its options.
  std::string call_with_size;
  std::string call_with_scale;
  bool names_defaults = false;
  bool unverified = false;

  // Adds a preset for the method with each combination of one choice from every group.
  void add(const Choice& method, const std::vector<Choices>& groups = {}) {
    Preset preset{.name = library.name + ":" + method.word,
                  .library = library.name,
                  .method = method.word,
                  .policy = base,
                  .unverified = unverified};
    method.apply(preset.policy);
    combine(preset, method.argument, groups);
  }

  void combine(Preset preset, const std::string& arguments, std::span<const Choices> groups) {
    if (groups.empty()) {
      const auto fill = [&](std::string call) {
        return call.empty() ? call : call.replace(call.find('$'), 1, arguments);
      };
      preset.call_with_size = fill(call_with_size);
      preset.call_with_scale = fill(call_with_scale);
      library.presets.push_back(std::move(preset));
      return;
    }
    for (const Choice& option : groups.front()) {
      Preset chosen = preset;
      option.apply(chosen.policy);
      if (!option.word.empty()) {
        chosen.options.push_back(option.word);
        if (names_defaults || std::ranges::count(library.defaults, option.word) == 0) chosen.name += ":" + option.word;
      }
      combine(chosen, arguments + option.argument, groups.subspan(1));
    }
  }
};

auto kernel_is(Kernel kernel) { return sets(&Policy::kernel, kernel); }
auto sampling_is(Sampling sampling) { return sets(&Policy::sampling, sampling); }

// What nearly every library shares.
constexpr Policy kFloat32Library{.cubic_a = -0.75,
                                 .size_rule = SizeRule::kFloor,
                                 .ceil_rule = CeilRule::kIgnored,
                                 .precision = Precision::kFloat32,
                                 .window = Window::kNeighbours,
                                 .sum = Sum::kFloat32,
                                 .orientation = Orientation::kIgnored};

Library arm_compute_library() {
  Family acl{.library = {"acl", {"center", "replicate"}},
             .base = kFloat32Library,
             .call_with_size = "reference::scale(src, {sx}, {sy}, $)",
             .call_with_scale = "reference::scale(src, {sx}, {sy}, $)",
             .names_defaults = true};
  acl.base.size_rule = SizeRule::kFloorInFloat32;
  acl.base.ceil_rule = CeilRule::kOneMoreInputPixel;
  acl.base.area_rule = AreaRule::kPaddedBox;
  acl.base.casts_border_value = true;
  acl.base.blanks_undefined = false;
  acl.base.sum = Sum::kFourTerms;
  acl.base.rounding = Rounding::kTruncate;
  // The call takes the border before the sampling, so each border is listed under each sampling.
  const auto add = [&](const Choice& method, bool heeds_sampling) {
    for (const bool center : {true, false}) {
      const std::string tail =
          fmt::format(", {{border}}, SamplingPolicy::{}, {{ceil}}", center ? "CENTER" : "TOP_LEFT");
      const Sampling sampling = center || !heeds_sampling ? Sampling::kCenter : Sampling::kTopLeft;
      acl.add(method, {{{center ? "center" : "top-left", "", sampling_is(sampling)}},
                       {{"undefined", ", BorderMode::UNDEFINED" + tail, sets(&Policy::border, Border::kUndefined)},
                        {"constant", ", BorderMode::CONSTANT" + tail, sets(&Policy::border, Border::kConstant)},
                        {"replicate", ", BorderMode::REPLICATE" + tail}}});
    }
  };
  add({"nearest", "InterpolationPolicy::NEAREST_NEIGHBOR", kernel_is(Kernel::kNearest)}, false);
  add({"bilinear", "InterpolationPolicy::BILINEAR"}, true);
  add({"area", "InterpolationPolicy::AREA", kernel_is(Kernel::kArea)}, true);
  return acl.library;
}

Library opencv_library() {
  Family opencv{.library = {"opencv"},
                .base = kFloat32Library,
                .call_with_size = "cv2.resize(image, ({w}, {h}), interpolation=cv2.$)",
                .call_with_scale = "cv2.resize(image, None, fx={sx}, fy={sy}, interpolation=cv2.$)"};
  opencv.base.size_rule = SizeRule::kNearestEven;
  opencv.base.keeps_scale = true;
  opencv.base.step = Step::kInverseOfScale;
  opencv.base.precision = Precision::kFloat64ThenFloat32;
  opencv.base.skip = Skip::kSameImageSize;
  opencv.base.area_rule = AreaRule::kBlocksOrOverlap;
  opencv.base.rounding = Rounding::kHalfEven;
  opencv.base.orientation = Orientation::kApplied;
  opencv.add({"nearest", "INTER_NEAREST",
              sets(&Policy::kernel, Kernel::kNearest, &Policy::sampling, Sampling::kTopLeft, &Policy::precision,
                   Precision::kFloat64)});
  opencv.add({"nearest-exact", "INTER_NEAREST_EXACT",
              sets(&Policy::kernel, Kernel::kNearest, &Policy::nearest_step, NearestStep::kFixedPoint,
                   &Policy::keeps_scale, false)},
             {{{},
               {"v5", "",
                sets(&Policy::nearest_step, NearestStep::kRunningSum, &Policy::step, Step::kInputOverOutput,
                     &Policy::precision, Precision::kFloat64)}}});
  opencv.add({"linear", "INTER_LINEAR",
              sets(&Policy::edge_sample, EdgeSample::kClampedHorizontally, &Policy::halving_as_area,
                   HalvingAsArea::kAlways, &Policy::fixed_point, FixedPoint::k11BitsTruncated)});
  opencv.add({"linear-exact", "INTER_LINEAR_EXACT",
              sets(&Policy::precision, Precision::kFloat64, &Policy::edge_sample, EdgeSample::kClamped,
                   &Policy::halving_as_area, HalvingAsArea::kUnlessTwoChannels, &Policy::fixed_point,
                   FixedPoint::kElementBits)});
  opencv.add({"cubic", "INTER_CUBIC",
              sets(&Policy::kernel, Kernel::kCubic, &Policy::weight_rule, WeightRule::kLastIsRemainder,
                   &Policy::fixed_point, FixedPoint::k11BitsThenFloat)});
  opencv.add(
      {"area", "INTER_AREA", sets(&Policy::kernel, Kernel::kArea, &Policy::fixed_point, FixedPoint::k11BitsTruncated)});
  opencv.add({"lanczos4", "INTER_LANCZOS4",
              sets(&Policy::kernel, Kernel::kLanczos, &Policy::lobes, 4, &Policy::weight_rule, WeightRule::kSharedSine,
                   &Policy::fixed_point, FixedPoint::k11Bits)});
  return opencv.library;
}

Library pillow_library() {
  Family pillow{.library = {"pillow"},
                .base = {.border = Border::kDrop,
                         .antialias = true,
                         .size_rule = SizeRule::kNearestEven,
                         .ceil_rule = CeilRule::kIgnored,
                         .precision = Precision::kFloat64,
                         .skip = Skip::kSameLength,
                         .window = Window::kRoundedEnds,
                         .fixed_point = FixedPoint::kPasses22Bits,
                         .stores_between_passes = true,
                         .vertical_first = VerticalFirst::kVeryTall,
                         .premultiplies_alpha = true,
                         .orientation = Orientation::kAppliedToTiff},
                .call_with_size = "image.resize(({w}, {h}), Image.Resampling.$)"};
  pillow.add(
      {"nearest", "NEAREST", sets(&Policy::kernel, Kernel::kNearest, &Policy::nearest_step, NearestStep::kRunningSum)});
  const Choices versions = {{}, {"v13", "", sets(&Policy::vertical_first, VerticalFirst::kLosesMoreRows)}};
  pillow.add({"box", "BOX", kernel_is(Kernel::kBox)}, {versions});
  pillow.add({"bilinear", "BILINEAR"}, {versions});
  pillow.add({"hamming", "HAMMING", kernel_is(Kernel::kHamming)}, {versions});
  pillow.add({"bicubic", "BICUBIC", kernel_is(Kernel::kCubic)}, {versions});
  pillow.add({"lanczos", "LANCZOS", kernel_is(Kernel::kLanczos)}, {versions});
  return pillow.library;
}

Library torch_library() {
  Family torch{.library = {"torch"},
               .base = kFloat32Library,
               .call_with_size = "torch.nn.functional.interpolate(x, size=({h}, {w}), mode=$)",
               .call_with_scale = "torch.nn.functional.interpolate(x, scale_factor=({sy}, {sx}), mode=$)"};
  torch.base.keeps_scale = true;
  torch.add({"nearest", "'nearest'",
             sets(&Policy::kernel, Kernel::kNearest, &Policy::sampling, Sampling::kTopLeft, &Policy::skip,
                  Skip::kSmallSameOrDouble)});
  torch.add({"nearest-exact", "'nearest-exact'", kernel_is(Kernel::kNearest)});
  torch.add({"area", "'area'",
             sets(&Policy::kernel, Kernel::kArea, &Policy::area_rule, AreaRule::kWholePixels, &Policy::keeps_scale,
                  false, &Policy::result_type, ResultType::kFloat32ForIntegers)});

  torch.base.precision = Precision::kFloat64ForUint8;
  torch.base.folds_border = true;
  torch.base.fixed_point = FixedPoint::kPassesInt16;
  const Choice corners{"align-corners", ", align_corners=True",
                       sets(&Policy::sampling, Sampling::kAlignCorners, &Policy::lone_pixel, LonePixel::kFirst,
                            &Policy::keeps_scale, false)};
  const Choice antialias{"antialias", ", antialias=True", [](Policy& policy) {
                           policy.antialias = true;
                           policy.border = Border::kDrop;
                           policy.cubic_a = -0.5;
                           policy.skip = Skip::kSameLength;
                           policy.window = Window::kRoundedEnds;
                           policy.corners_set_step_only = policy.sampling == Sampling::kAlignCorners;
                           policy.edge_sample = EdgeSample::kKept;
                           policy.folds_border = false;
                         }};
  const std::vector<Choices> options = {{{}, corners}, {{}, antialias}};
  torch.add(
      {"bilinear", "'bilinear'", sets(&Policy::edge_sample, EdgeSample::kClamped, &Policy::skip, Skip::kSameLength)},
      options);
  torch.add({"bicubic", "'bicubic'", sets(&Policy::kernel, Kernel::kCubic, &Policy::skip, Skip::kSameLengthForUint8)},
            options);
  return torch.library;
}

// TensorFlow's half-pixel centres also change the cubic and its border.
void use_half_pixel_centers(Policy& policy) {
  policy.sampling = Sampling::kCenter;
  if (policy.kernel != Kernel::kCubic) return;
  policy.cubic_a = -0.5;
  policy.border = Border::kDrop;
}

const Choice& tensorflow_corners() {
  static const Choice corners{"align-corners", ", align_corners=True", sampling_is(Sampling::kAlignCorners)};
  return corners;
}

const Choice& tensorflow_half_pixel() {
  static const Choice half_pixel{"half-pixel", ", half_pixel_centers=True", use_half_pixel_centers};
  return half_pixel;
}

Library tensorflow1_library() {
  Family tf1{.library = {"tf1"}, .base = kFloat32Library, .call_with_size = "tf.raw_ops.Resize$)"};
  tf1.base.sampling = Sampling::kTopLeft;
  const std::string arguments = "(images=x, size=[{h}, {w}]";
  const Choices options = {{}, tensorflow_corners(), tensorflow_half_pixel()};
  tf1.add({"nearest", "NearestNeighbor" + arguments, kernel_is(Kernel::kNearest)}, {options});
  tf1.base.result_type = ResultType::kFloat32;
  tf1.add({"bilinear", "Bilinear" + arguments}, {options});
  tf1.add({"bicubic", "Bicubic" + arguments,
           sets(&Policy::kernel, Kernel::kCubic, &Policy::weight_rule, WeightRule::kTableOf1024)},
          {options});
  tf1.add({"area", "Area" + arguments, kernel_is(Kernel::kArea)}, {{{}, tensorflow_corners()}});
  return tf1.library;
}

Library tensorflow_library() {
  Family tf{.library = {"tf"}, .base = kFloat32Library, .call_with_size = "tf.image.resize(x, [{h}, {w}], method=$)"};
  const auto use_window = [](Policy& policy) {
    policy.border = Border::kDrop;
    policy.step = Step::kInverseOfScale;
    policy.window = Window::kClosedEnds;
    policy.weight_rule = WeightRule::kDirect;
  };
  const Choices ignored = {{}, {"antialias", ", antialias=True"}};
  const Choices antialias = {{}, {"antialias", ", antialias=True", [=](Policy& policy) {
                                    use_window(policy);
                                    policy.antialias = true;
                                  }}};
  tf.base.cubic_a = -0.5;
  tf.add({"nearest", "'nearest'", kernel_is(Kernel::kNearest)}, {ignored});
  tf.base.result_type = ResultType::kFloat32;
  tf.add({"bilinear", "'bilinear'"}, {antialias});
  tf.add({"bicubic", "'bicubic'",
          sets(&Policy::kernel, Kernel::kCubic, &Policy::border, Border::kDrop, &Policy::weight_rule,
               WeightRule::kTableOf1024)},
         {antialias});
  tf.add({"area", "'area'", kernel_is(Kernel::kArea)}, {ignored});
  use_window(tf.base);
  tf.add({"lanczos3", "'lanczos3'", kernel_is(Kernel::kLanczos)}, {antialias});
  tf.add({"lanczos5", "'lanczos5'", sets(&Policy::kernel, Kernel::kLanczos, &Policy::lobes, 5)}, {antialias});
  tf.add({"gaussian", "'gaussian'", kernel_is(Kernel::kGaussian)}, {antialias});
  tf.add({"mitchellcubic", "'mitchellcubic'", kernel_is(Kernel::kMitchell)}, {antialias});
  return tf.library;
}

Library tflite_library() {
  Family tflite{
      .library = {"tflite"}, .base = kFloat32Library, .call_with_size = "tf.raw_ops.Resize$)  # converted to TFLite"};
  tflite.base.sampling = Sampling::kTopLeft;
  const std::string arguments = "(images=x, size=[{h}, {w}]";
  const Choice nearest{"nearest", "NearestNeighbor" + arguments, kernel_is(Kernel::kNearest)};
  // Half-pixel centres shift the sample by half a step, and aligned corners then round it, not floor it.
  const Choice both{"half-pixel", tensorflow_half_pixel().argument,
                    sets(&Policy::corners_set_step_only, true, &Policy::nearest_rule, NearestRule::kAfter)};
  tflite.add(nearest, {{{"", "", sets(&Policy::nearest_step, NearestStep::kFixedPointForUint8)},
                        tensorflow_corners(),
                        tensorflow_half_pixel()}});
  tflite.add(nearest, {{tensorflow_corners()}, {both}});
  tflite.add({"bilinear", "Bilinear" + arguments,
              sets(&Policy::edge_sample, EdgeSample::kExtrapolated, &Policy::sum, Sum::kFourTerms)},
             {{{}, tensorflow_corners(), tensorflow_half_pixel()}});
  return tflite.library;
}

// A choice that sets an ONNX attribute to its own word.
Choice onnx_attribute(std::string_view attribute, const std::string& word, std::function<void(Policy&)> apply) {
  std::string value = word;
  std::ranges::replace(value, '-', '_');
  return {word, fmt::format(", {}='{}'", attribute, value), std::move(apply)};
}

Library onnx_library() {
  Family onnx{
      .library = {"onnx", {"half-pixel", "round-prefer-floor"}},
      .base = kFloat32Library,
      .call_with_size = "onnx.helper.make_node('Resize', ['x', '', '', 'sizes'], ['y']$)  # sizes = [N, C, {h}, {w}]",
      .call_with_scale = "onnx.helper.make_node('Resize', ['x', '', 'scales'], ['y']$)  # scales = [1, 1, {sy}, {sx}]"};
  onnx.base.size_rule = SizeRule::kFloorInFloat32;
  onnx.base.keeps_scale = true;
  onnx.base.step = Step::kDivideByScale;
  onnx.base.skip = Skip::kSameImageSize;
  const auto coordinate = std::bind_front(onnx_attribute, "coordinate_transformation_mode");
  const Choices coordinates = {coordinate("half-pixel", sampling_is(Sampling::kCenter)),
                               coordinate("pytorch-half-pixel", sets(&Policy::lone_pixel, LonePixel::kFirst)),
                               coordinate("half-pixel-symmetric", sampling_is(Sampling::kCenterSymmetric)),
                               coordinate("asymmetric", sampling_is(Sampling::kTopLeft)),
                               coordinate("align-corners", sampling_is(Sampling::kAlignCorners))};
  const auto rounding = [](const std::string& word, NearestRule rule) {
    return onnx_attribute("nearest_mode", word, sets(&Policy::nearest_rule, rule));
  };
  onnx.add(
      onnx_attribute("mode", "nearest", kernel_is(Kernel::kNearest)),
      {coordinates,
       {rounding("round-prefer-floor", NearestRule::kHalfDown), rounding("round-prefer-ceil", NearestRule::kHalfUp),
        rounding("floor", NearestRule::kFloor), rounding("ceil", NearestRule::kCeil)}});

  const Choice antialias{"antialias", ", antialias=1", [](Policy& policy) {
                           policy.antialias = true;
                           policy.skip = Skip::kSameLength;
                           policy.window = Window::kRoundedEnds;
                           policy.edge_sample = EdgeSample::kKept;
                           policy.weight_rule = WeightRule::kDirect;
                           policy.folds_border = true;
                           policy.sum = Sum::kFloat32;
                           policy.fixed_point = FixedPoint::kPasses22Bits;
                           policy.rounding = Rounding::kHalfUp;
                           policy.result_type = ResultType::kKept;
                         }};
  const Choices outside = {
      {},
      {"exclude-outside", ", exclude_outside=1", sets(&Policy::border, Border::kDrop, &Policy::folds_border, false)}};
  const Choice linear = onnx_attribute("mode", "linear",
                                       sets(&Policy::edge_sample, EdgeSample::kClampedAndHalved, &Policy::sum,
                                            Sum::kFourTerms, &Policy::rounding, Rounding::kTruncate));
  onnx.add(linear, {coordinates});
  onnx.add(linear, {coordinates, {antialias}, outside});
  onnx.add(onnx_attribute("mode", "cubic",
                          sets(&Policy::kernel, Kernel::kCubic, &Policy::weight_rule, WeightRule::kExpanded,
                               &Policy::result_type, ResultType::kFloat32ForIntegers)),
           {coordinates, {{}, antialias}, outside, {{"", ", cubic_coeff_a={a}"}}});
  // The other coefficient in common use.
  for (const Preset& preset : std::vector(onnx.library.presets)) {
    if (takes_cubic_coefficient(preset)) onnx.library.presets.push_back(with_cubic_coefficient(preset, -0.5));
  }
  return onnx.library;
}

Library coreml_library() {
  Family coreml{
      .library = {"coreml", {"default"}},
      .base = {.size_rule = SizeRule::kFloor,
               .ceil_rule = CeilRule::kIgnored,
               .edge_sample = EdgeSample::kClamped,
               .orientation = Orientation::kIgnored},
      .call_with_size = "mb.resize_bilinear(x=x, target_size_height={h}, target_size_width={w}, sampling_mode=$)",
      .unverified = true};
  coreml.add({"bilinear"},
             {{{"default", "'DEFAULT'", sampling_is(Sampling::kTopLeft)},
               {"strict-align-corners", "'STRICT_ALIGN_CORNERS'", sampling_is(Sampling::kAlignCorners)},
               {"align-corners", "'ALIGN_CORNERS'",
                sets(&Policy::sampling, Sampling::kAlignCorners, &Policy::lone_pixel, LonePixel::kMiddle)},
               {"offset-corners", "'OFFSET_CORNERS'", sampling_is(Sampling::kOffsetCorners)},
               {"unalign-corners", "'UNALIGN_CORNERS'"}}});
  return coreml.library;
}

}  // namespace

const std::vector<Library>& all_libraries() {
  static const std::vector<Library> libraries = {opencv_library(),     pillow_library(),      torch_library(),
                                                 tensorflow_library(), tensorflow1_library(), tflite_library(),
                                                 onnx_library(),       arm_compute_library(), coreml_library()};
  return libraries;
}

bool takes_cubic_coefficient(const Preset& preset) { return preset.call_with_size.find("{a}") != std::string::npos; }

Preset with_cubic_coefficient(Preset preset, double a) {
  if (a == preset.policy.cubic_a) return preset;
  preset.policy.cubic_a = a;
  preset.options.push_back(fmt::format("a={}", a));
  preset.name += ":" + preset.options.back();
  return preset;
}

}  // namespace shapescope::resize
