#include "core/figures/sheet/marks.h"

#include <algorithm>
#include <cmath>

#include "core/figures/letter_name.h"
#include "core/resize/compare/captions.h"

namespace shapescope::figures {
namespace {

// The lines lie on one lattice, so that strips that cross agree.
void hatch_rect(DisplayList& list, const Rect& rect) {
  constexpr double kGap = 7;
  list.add(Box{.rect = rect, .fill = faded(rgb(0x20242c), 0.75)});
  const auto last = static_cast<int>(std::floor((rect.right() + rect.bottom()) / kGap));
  for (auto line = static_cast<int>(std::ceil((rect.x + rect.y) / kGap)); line <= last; ++line) {
    const double sum = line * kGap;
    const double left = std::max(rect.x, sum - rect.bottom());
    const double right = std::min(rect.right(), sum - rect.y);
    list.add(
        Line{.points = {{left, sum - left}, {right, sum - right}}, .stroke = {.color = rgb(0xf2c14e), .width = 1.5}});
  }
}

}  // namespace

void add_hatching(DisplayList& list, const compare::Undefined& undefined, const Rect& image, const Rect& visible) {
  constexpr double kThinnest = 3;
  for (const PixelRegion& region : undefined.regions()) {
    const double across = image.width / static_cast<double>(undefined.columns.size());
    const double down = image.height / static_cast<double>(undefined.rows.size());
    const double width = std::min(std::max(region.width * across, kThinnest), image.width);
    const double height = std::min(std::max(region.height * down, kThinnest), image.height);
    const double x = std::min(image.x + region.x * across, image.right() - width);
    const double y = std::min(image.y + region.y * down, image.bottom() - height);
    const Point least{std::max(x, visible.x), std::max(y, visible.y)};
    const Point greatest{std::min(x + width, visible.right()), std::min(y + height, visible.bottom())};
    if (least.x < greatest.x && least.y < greatest.y) hatch_rect(list, Rect::between(least, greatest));
  }
}

void add_group_mark(DisplayList& list, int group, Point left, const Palette& palette) {
  // The last hue is grey.
  const Color color = palette.hues[static_cast<size_t>(group) % (kHueCount - 1)];
  const Rect rect{left.x, left.y - 8.5, kGroupMarkWidth, 17};
  list.add(Box{.rect = rect, .fill = palette.tint(color), .stroke = {.color = color}, .radius = 8.5});
  list.add(Text{.at = rect.center(),
                .text = "= " + letter_name(group),
                .color = palette.text,
                .size = 11,
                .weight = Weight::kBold,
                .align = Align::kCenter});
}

void add_heat_legend(DisplayList& list, const Rect& rect, double full_scale, const Palette& palette) {
  constexpr int kSteps = 24;
  const std::string most = compare::value_text(full_scale, 3);
  const double left = rect.x + 12;
  const double step = std::floor((rect.right() - text_width(most, 12) - 5 - left) / kSteps);
  const double middle = rect.center().y;
  for (int i = 0; i < kSteps; ++i) {
    const auto [red, green, blue] = heat_color(static_cast<double>(i) / (kSteps - 1));
    list.add(Box{.rect = {left + i * step, middle - 5, step, 10}, .fill = {red, green, blue, 255}});
  }
  list.add(Box{.rect = {left, middle - 5, step * kSteps, 10}, .stroke = {.color = palette.border}});
  list.add(Text{.at = {rect.x, middle}, .text = "0", .color = palette.muted});
  list.add(Text{.at = {left + step * kSteps + 5, middle}, .text = most, .color = palette.muted});
}

}  // namespace shapescope::figures
