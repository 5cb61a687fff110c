#include "core/figures/sheet/smooth.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/resize/plan.h"
#include "core/resize/run.h"

namespace shapescope::figures {
namespace {

constexpr resize::Policy kSmoothing{.kernel = resize::Kernel::kLanczos,
                                    .border = resize::Border::kDrop,
                                    .antialias = true,
                                    .precision = resize::Precision::kFloat64,
                                    .window = resize::TapWindow::kRoundedEnds,
                                    .fixed_point = resize::FixedPoint::kPassesInt16,
                                    .stores_between_passes = true};

// Keeps `count` output pixels from `first` on, and only the input that they read. Returns where that begins.
int crop_axis(resize::AxisPlan& axis, int first, int count) {
  resize::AxisPlan part{.stretch = axis.stretch, .bits = axis.bits};
  const std::span taps(axis.taps_of(first).begin(), axis.taps_of(first + count - 1).end());
  const auto [lowest, highest] = std::ranges::minmax(taps, {}, &resize::Tap::source);
  part.input = highest.source - lowest.source + 1;
  for (int i = first; i < first + count; ++i) {
    part.positions.push_back(axis.positions[i] - lowest.source);
    for (resize::Tap tap : axis.taps_of(i)) {
      tap.index -= lowest.source;
      tap.source -= lowest.source;
      part.taps.push_back(tap);
    }
    part.starts.push_back(part.taps.size());
  }
  axis = std::move(part);
  return lowest.source;
}

}  // namespace

Image smooth_colors(const Preview& preview, resize::Size size, const PixelRegion& region) {
  // A level with pixels to spare leaves the filter room to remove what halving folded back.
  constexpr double kSpare = 1.5;
  const double zoom = std::max(1.0 * size.width / preview.width(), 1.0 * size.height / preview.height());
  const int level = preview.level_for(kSpare * zoom);
  // One axis at a time, as the whole picture at this size may be past the limits of an image.
  resize::Plan plan = resize::make_plan(kSmoothing, {{preview.width(level), 1}, 4}, resize::Size{size.width, 1});
  plan.y = resize::make_plan(kSmoothing, {{preview.height(level), 1}, 4}, resize::Size{size.height, 1}).x;
  const int left = crop_axis(plan.x, region.x, region.width);
  const int top = crop_axis(plan.y, region.y, region.height);
  plan.source.size = {plan.x.input, plan.y.input};
  plan.result.size = {region.width, region.height};
  return resize::run(plan, preview.colors(level, {left, top, plan.x.input, plan.y.input}));
}

}  // namespace shapescope::figures
