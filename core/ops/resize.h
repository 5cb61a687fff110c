#pragma once

#include "core/ops/kinds.h"
#include "core/ops/operation.h"

namespace shapescope {

struct Resize {
  static constexpr OperationKind kKind{"Resize", Family::kResize,
                                       "Resamples axes to given sizes, or by scales whose products are rounded down."};
  enum class Aspect : uint8_t { kStretch, kNotLarger, kNotSmaller };

  Argument sizes;   // wins over scales, unless it is empty
  Argument scales;  // multiplied in float32
  Argument axes;    // absent: all
  Aspect aspect = Aspect::kStretch;
  bool accepts_empty = false;

  // What it computes, in ONNX's words whatever the format.
  OpenKind<ResizeMethod> method = ResizeMethod::kNearest;
  OpenKind<ResizeCoordinates> coordinates = ResizeCoordinates::kHalfPixel;
  OpenKind<NearestRounding> nearest_rounding = NearestRounding::kRoundPreferFloor;
  bool antialias = false;
  // The resize preset that reproduces it, such as "tf:bilinear"; empty if none does.
  std::string preset;
  Argument region;  // of kTfCropAndResize: all starts, then all ends, as shares of the axes

  void infer(Derivation& why) const;
  void fields(Fields& field);
};

}  // namespace shapescope
