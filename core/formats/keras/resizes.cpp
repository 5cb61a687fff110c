#include "core/formats/keras/resizes.h"

#include <algorithm>
#include <array>

#include "core/ops/pattern.h"

namespace shapescope::keras {
namespace {

std::string shared_method_name(const std::string& method) {
  return method == "bilinear" ? "linear" : method == "bicubic" ? "cubic" : method;
}

}  // namespace

Resize resize_of(const Call& call, std::string_view default_method) {
  constexpr auto kMethods = std::to_array<std::string_view>(
      {"nearest", "bilinear", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic"});
  const CallSetting setting = call("interpolation|method");
  const std::string method = setting.word(default_method);
  if (std::ranges::find(kMethods, method) == kMethods.end()) setting.refuse("a method of tf.image.resize");
  const bool antialias = call("antialias").flag(false) && method != "nearest" && method != "area";
  return {.method = kind_named<ResizeMethod>(shared_method_name(method)),
          .nearest_rounding = NearestRounding::kRoundPreferCeil,
          .antialias = antialias,
          .preset = "tf:" + method + (antialias ? ":antialias" : "")};
}

Resize legacy_resize_of(const std::string& method, bool align_corners, bool half_pixel) {
  return {.method = kind_named<ResizeMethod>(shared_method_name(method)),
          .coordinates = align_corners ? ResizeCoordinates::kAlignCorners
                         : half_pixel  ? ResizeCoordinates::kHalfPixel
                                       : ResizeCoordinates::kAsymmetric,
          .nearest_rounding = align_corners || half_pixel ? NearestRounding::kRoundPreferCeil : NearestRounding::kFloor,
          .preset = "tf1:" + method +
                    (align_corners ? ":align-corners"
                     : half_pixel  ? ":half-pixel"
                                   : "")};
}

ValueId fitted(Call& call, ValueId image, std::string function, const Integers& size) {
  return call.step(Pattern{.function = std::move(function),
                           .signature = call.channels_first() ? "[..., C, H, W] -> [..., C, height, width]"
                                                              : "[..., H, W, C] -> [..., height, width, C]",
                           .constants = {{"height", {size[0]}}, {"width", {size[1]}}},
                           .group = Family::kResize},
                   {image});
}

}  // namespace shapescope::keras
