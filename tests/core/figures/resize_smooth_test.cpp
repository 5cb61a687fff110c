#include <gtest/gtest.h>

#include <memory>

#include "core/figures/sheet/smooth.h"
#include "core/image/patterns.h"

namespace shapescope::figures {
namespace {

Preview pattern_preview(std::string_view name, int width, int height) {
  return Preview::of_image(std::make_shared<Image>(draw_pattern(find_pattern(name), width, height)), {});
}

TEST(SmoothColors, TheFineRingsOfAZonePlateShrinkToAnEvenGrey) {
  const Preview plate = pattern_preview("zone-plate", 256, 256);
  for (const int side : {150, 90, 61}) {
    const Image edge = smooth_colors(plate, {side, side}, {side * 9 / 10, side / 2, side / 16, 1});
    for (int x = 0; x < edge.width(); ++x) EXPECT_NEAR(edge.at(x, 0, 0), 128, 8) << side << " at " << x;
  }
}

TEST(SmoothColors, ARegionHasThePixelsOfTheWhole) {
  const Preview plate = pattern_preview("zone-plate", 90, 70);
  for (const resize::Size size : {resize::Size{23, 18}, resize::Size{90, 70}, resize::Size{130, 101}}) {
    const Image whole = smooth_colors(plate, size, {0, 0, size.width, size.height});
    const Image part = smooth_colors(plate, size, {size.width - 9, 11, 9, 5});
    for (int i = 0; i < 45; ++i) EXPECT_EQ(part.at(i % 9, i / 9, 1), whole.at(size.width - 9 + i % 9, 11 + i / 9, 1));
  }
}

}  // namespace
}  // namespace shapescope::figures
