#include "core/drawing/sheet/marks.h"

#include <algorithm>
#include <cmath>

#include "core/drawing/letter_name.h"
#include "core/drawing/sheet/captions.h"

namespace shapescope::lab {
namespace {

using drawing::Rect;

// The lines lie on one lattice, so that strips that cross agree.
void hatch_rect(drawing::DisplayList& list, const Rect& rect) {
  constexpr double kGap = 7;
  list.add(drawing::Box{.rect = rect, .fill = drawing::faded(drawing::rgb(0x20242c), 0.75)});
  const auto last = static_cast<int>(std::floor((rect.right() + rect.bottom()) / kGap));
  for (auto line = static_cast<int>(std::ceil((rect.x + rect.y) / kGap)); line <= last; ++line) {
    const double sum = line * kGap;
    const double left = std::max(rect.x, sum - rect.bottom());
    const double right = std::min(rect.right(), sum - rect.y);
    list.add(drawing::Line{.points = {{left, sum - left}, {right, sum - right}},
                           .stroke = {.color = drawing::rgb(0xf2c14e), .width = 1.5}});
  }
}

}  // namespace

void add_hatching(drawing::DisplayList& list, const Undefined& undefined, const Rect& image, const Rect& visible) {
  constexpr double kThinnest = 3;
  for (const PixelRegion& region : undefined.regions()) {
    const double across = image.width / static_cast<double>(undefined.columns.size());
    const double down = image.height / static_cast<double>(undefined.rows.size());
    const double width = std::min(std::max(region.width * across, kThinnest), image.width);
    const double height = std::min(std::max(region.height * down, kThinnest), image.height);
    const double x = std::min(image.x + region.x * across, image.right() - width);
    const double y = std::min(image.y + region.y * down, image.bottom() - height);
    const drawing::Point least{std::max(x, visible.x), std::max(y, visible.y)};
    const drawing::Point greatest{std::min(x + width, visible.right()), std::min(y + height, visible.bottom())};
    if (least.x < greatest.x && least.y < greatest.y) hatch_rect(list, Rect::between(least, greatest));
  }
}

void add_group_mark(drawing::DisplayList& list, int group, drawing::Point left, const drawing::Palette& palette) {
  // The last hue is grey.
  const drawing::Color color = palette.hues[static_cast<size_t>(group) % (drawing::kHueCount - 1)];
  const Rect rect{left.x, left.y - 8.5, kGroupMarkWidth, 17};
  list.add(drawing::Box{.rect = rect, .fill = palette.tint(color), .stroke = {.color = color}, .radius = 8.5});
  list.add(drawing::Text{.at = rect.center(),
                         .text = "= " + drawing::letter_name(group),
                         .color = palette.text,
                         .size = 11,
                         .weight = drawing::Weight::kBold,
                         .align = drawing::Align::kCenter});
}

void add_heat_legend(drawing::DisplayList& list, const Rect& rect, double full_scale, const drawing::Palette& palette) {
  constexpr int kSteps = 24;
  const std::string most = value_text(full_scale, 3);
  const double left = rect.x + 12;
  const double step = std::floor((rect.right() - drawing::text_width(most, 12) - 5 - left) / kSteps);
  const double middle = rect.center().y;
  for (int i = 0; i < kSteps; ++i) {
    const auto [red, green, blue] = heat_color(static_cast<double>(i) / (kSteps - 1));
    list.add(drawing::Box{.rect = {left + i * step, middle - 5, step, 10}, .fill = {red, green, blue, 255}});
  }
  list.add(drawing::Box{.rect = {left, middle - 5, step * kSteps, 10}, .stroke = {.color = palette.border}});
  list.add(drawing::Text{.at = {rect.x, middle}, .text = "0", .color = palette.muted});
  list.add(drawing::Text{.at = {left + step * kSteps + 5, middle}, .text = most, .color = palette.muted});
}

}  // namespace shapescope::lab
