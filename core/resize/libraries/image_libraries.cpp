// The presets of libraries for images.
#include <fmt/core.h>

#include "core/resize/libraries/family.h"

namespace shapescope::resize {

Library opencv_library() {
  PresetFamily opencv{.library = {"opencv", {"cv2"}},
                      .base = kFloat32Library,
                      .call_with_size = "cv2.resize(image, ({w}, {h}), interpolation=cv2.$)",
                      .call_with_scale = "cv2.resize(image, None, fx={sx}, fy={sy}, interpolation=cv2.$)",
                      .defaults = {"v5"}};
  opencv.base.size_rule = SizeRule::kNearestEven;
  opencv.base.keeps_scale = true;
  opencv.base.step = StepRule::kInverseOfScale;
  opencv.base.precision = Precision::kFloat64ThenFloat32;
  opencv.base.skip = Skip::kSameImageSize;
  opencv.base.area_rule = AreaRule::kBlocksOrOverlap;
  opencv.base.rounding = Rounding::kHalfEven;
  opencv.base.orientation = Orientation::kAppliedFromExif;
  const Choices any_build = {{.implied = {"v4", "v5", "ipp"}}};
  // The IPP in OpenCV 4 sums the outermost columns in another order, so the option holds for 5 only.
  const Choices backends = {{.remark = "without IPP", .implied = {"v4", "v5"}},
                            {.word = "ipp",
                             .apply = sets(&Policy::backend, Backend::kIpp),
                             .remark = "with IPP, as in the x86 wheels",
                             .implied = {"v5"}}};
  // On uint8, linear is the same with IPP as without.
  const Choices linear_backends = {{.implied = backends[0].implied}, backends[1]};
  opencv.add({"nearest", "INTER_NEAREST",
              sets(&Policy::kernel, Kernel::kNearest, &Policy::sampling, Sampling::kTopLeft, &Policy::precision,
                   Precision::kFloat64)},
             {any_build});
  opencv.add({.word = "nearest-exact",
              .argument = "INTER_NEAREST_EXACT",
              .apply = sets(&Policy::kernel, Kernel::kNearest, &Policy::keeps_scale, false),
              .implied = {"ipp"}},
             {{{"v5", "",
                sets(&Policy::nearest_step, NearestStep::kRunningSum, &Policy::step, StepRule::kInputOverOutput,
                     &Policy::precision, Precision::kFloat64)},
               {"v4", "", sets(&Policy::nearest_step, NearestStep::kFixedPoint), "OpenCV 4"}}});
  opencv.add({"linear", "INTER_LINEAR",
              sets(&Policy::edge_sample, EdgeSample::kClampedHorizontally, &Policy::halving_as_area,
                   HalvingAsArea::kAlways, &Policy::fixed_point, FixedPoint::k11BitsTruncated)},
             {linear_backends});
  opencv.add({"linear-exact", "INTER_LINEAR_EXACT",
              sets(&Policy::precision, Precision::kFloat64, &Policy::edge_sample, EdgeSample::kClamped,
                   &Policy::halving_as_area, HalvingAsArea::kUnlessTwoChannels, &Policy::fixed_point,
                   FixedPoint::kElementBits)},
             {linear_backends});
  opencv.add({"cubic", "INTER_CUBIC",
              sets(&Policy::kernel, Kernel::kCubic, &Policy::weight_rule, WeightRule::kLastIsRemainder,
                   &Policy::fixed_point, FixedPoint::k11BitsThenFloat, &Policy::sum, Sum::kLastRowFirst)},
             {backends});
  opencv.add(
      {"area", "INTER_AREA", sets(&Policy::kernel, Kernel::kArea, &Policy::fixed_point, FixedPoint::k11BitsTruncated)},
      {any_build});
  opencv.add({"lanczos4", "INTER_LANCZOS4",
              sets(&Policy::kernel, Kernel::kLanczos, &Policy::lobes, 4, &Policy::weight_rule, WeightRule::kSharedSine,
                   &Policy::fixed_point, FixedPoint::k11Bits, &Policy::sum, Sum::kLastRowFirstUnlessUint16)},
             {any_build});
  return opencv.library;
}

Library pillow_library() {
  PresetFamily pillow{.library = {"pillow", {"pil"}},
                      .base = {.border = Border::kDrop,
                               .antialias = true,
                               .size_rule = SizeRule::kNearestEven,
                               .ceil_rule = CeilRule::kIgnored,
                               .precision = Precision::kFloat64,
                               .skip = Skip::kSameLength,
                               .window = TapWindow::kRoundedEnds,
                               .fixed_point = FixedPoint::kPasses22Bits,
                               .stores_between_passes = true,
                               .vertical_first = VerticalFirst::kLosesMoreRows,
                               .premultiplies_alpha = true,
                               .orientation = Orientation::kAppliedToTiff},
                      .call_with_size = "image.resize(({w}, {h}), Image.Resampling.$)",
                      .defaults = {"v13"}};
  pillow.add({"nearest", "NEAREST",
              sets(&Policy::kernel, Kernel::kNearest, &Policy::nearest_step, NearestStep::kRunningSumUnlessUint16)},
             {{{.implied = {"v12", "v13"}}}});
  const Choices versions = {{"v13"}, {"v12", "", sets(&Policy::vertical_first, VerticalFirst::kVeryTall), "Pillow 12"}};
  pillow.add({"box", "BOX", kernel_is(Kernel::kBox)}, {versions});
  pillow.add({"bilinear", "BILINEAR"}, {versions});
  pillow.add({"hamming", "HAMMING", kernel_is(Kernel::kHamming)}, {versions});
  pillow.add({"bicubic", "BICUBIC", kernel_is(Kernel::kCubic)}, {versions});
  pillow.add({"lanczos", "LANCZOS", kernel_is(Kernel::kLanczos)}, {versions});
  const Choices since_13 = {versions[0]};
  pillow.add({"mks2013", "MKS2013", kernel_is(Kernel::kMagicSharp2013)}, {since_13});
  pillow.add({"mks2021", "MKS2021", kernel_is(Kernel::kMagicSharp2021)}, {since_13});
  return pillow.library;
}

Library skimage_library() {
  PresetFamily skimage{.library = {.name = "skimage", .aliases = {"scikit-image"}, .default_method = "linear"},
                       .base = {.border = Border::kReflect101,
                                .antialias = true,
                                .antialias_rule = AntialiasRule::kBlurFirst,
                                .size_rule = SizeRule::kNearestEven,
                                .ceil_rule = CeilRule::kIgnored,
                                .precision = Precision::kFloat64,
                                .window = TapWindow::kNeighbours,
                                .result_type = ResultType::kFloat32,
                                .scales_to_unit = true,
                                .orientation = Orientation::kIgnored},
                       .call_with_size = "skimage.transform.resize(image, ({h}, {w})$)"};
  const PresetOption no_antialias{"no-antialias", ", anti_aliasing=False", sets(&Policy::antialias, false)};
  const std::vector<Choices> options = {
      {{.implied = {"antialias"}}, no_antialias},
      {{}, {"preserve-range", ", preserve_range=True", sets(&Policy::scales_to_unit, false)}}};
  skimage.add(
      {.word = "nearest",
       .argument = ", order=0",
       .apply = sets(&Policy::kernel, Kernel::kNearest, &Policy::antialias_rule, AntialiasRule::kBlurFloatsFirst,
                     &Policy::result_type, ResultType::kFloat32ForFloats, &Policy::scales_to_unit, false),
       .implied = {"preserve-range"}},
      {{{}, no_antialias}});
  skimage.add({"linear"}, options);
  // skimage clips every result, but only this one can overshoot.
  skimage.add({"cubic", ", order=3", sets(&Policy::kernel, Kernel::kCubicSpline, &Policy::clips_to_source, true)},
              options);
  return skimage.library;
}

Library arm_compute_library() {
  PresetFamily acl{.library = {"acl"},
                   .base = kFloat32Library,
                   .call_with_size = "reference::scale(src, {sx}, {sy}, $)",
                   .call_with_scale = "reference::scale(src, {sx}, {sy}, $)",
                   .defaults = {"center", "replicate"},
                   .names_defaults = true};
  acl.base.size_rule = SizeRule::kFloorInFloat32;
  acl.base.ceil_rule = CeilRule::kOneMoreInputPixel;
  acl.base.area_rule = AreaRule::kPaddedBox;
  acl.base.casts_border_value = true;
  acl.base.blanks_undefined = false;
  acl.base.sum = Sum::kFourTerms;
  acl.base.rounding = Rounding::kTruncate;
  // The call takes the border before the sampling, so each border is listed under each sampling.
  const auto add = [&](const PresetOption& method, bool heeds_sampling) {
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

}  // namespace shapescope::resize
