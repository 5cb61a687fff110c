#pragma once

#include <optional>

#include "core/figures/drawing.h"
#include "core/figures/palette.h"
#include "core/resize/plan.h"

// One axis of a resize, drawn around one of its output pixels. Both plots fill `rect`.
namespace shapescope::figures {

struct AxisView {
  const resize::Policy* policy;
  const resize::AxisPlan* axis;
};

// Output pixels under input pixels, each joined to where it samples, and the weights of `pixel` as bars on top.
// The reference's samples are hollow marks, if it has the same lengths.
DisplayList sampling_diagram(const AxisView& view, int pixel, const std::optional<AxisView>& reference,
                             const Rect& rect, const Palette& palette);

// The kernel over distance in input pixels, with a stem for each weight of `pixel`. The reference's kernel is dashed.
DisplayList kernel_plot(const AxisView& view, int pixel, const std::optional<AxisView>& reference, const Rect& rect,
                        const Palette& palette);

}  // namespace shapescope::figures
