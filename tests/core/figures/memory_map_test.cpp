#include <gtest/gtest.h>

#include "core/figures/memory_map/memory_map_painter.h"

namespace shapescope::figures {
namespace {

constexpr Point kElementMiddle{0.5, 0.5};

Placement half_floats(std::vector<int64_t> shape, std::string_view from, std::string_view to) {
  return {std::move(shape), find_layout(from), find_layout(to), ElementType::kFloat16};
}

TEST(MemoryMap, GivesEachPlaceInMemoryAnElementOfItsOwn) {
  for (const Placement& placement :
       {half_floats({2, 20, 3, 5}, "NCHW", "NC1HWC0"), half_floats({3, 2, 1, 2}, "NCHW", "FRACTAL_Z"),
        half_floats({1000}, "ND", "ND"), half_floats({1, 1, 1, 1}, "NCHW", "NHWC")}) {
    const MemoryMap memory_map(placement, 1.3);
    for (int64_t offset = 0; offset < placement.elements(); ++offset) {
      ASSERT_EQ(memory_map.offset_at(memory_map.corner_of(offset) + kElementMiddle), offset);
    }
    int64_t elements = 0;
    for (const MemoryMap::Ruler::Hit row : memory_map.down().hits_between(0, memory_map.size().y)) {
      for (const MemoryMap::Ruler::Hit column : memory_map.across().hits_between(0, memory_map.size().x))
        elements += memory_map.offset_at(column, row) ? 1 : 0;
    }
    EXPECT_EQ(elements, placement.elements());
  }
}

TEST(MemoryMap, FindsTheLastElementOfTheLargestTensor) {
  const Placement placement = half_floats({1024, 1024, 1024, 1024}, "NCHW", "NC1HWC0");
  const MemoryMap memory_map(placement, 1.5);
  EXPECT_EQ(memory_map.offset_at(memory_map.corner_of(placement.elements() - 1) + kElementMiddle),
            placement.elements() - 1);
  EXPECT_NEAR(memory_map.size().x / memory_map.size().y, 1.5, 0.2);
}

TEST(MemoryMap, NamesItsTilesByTheAxesThatVary) {
  const MemoryMap memory_map(half_floats({1, 20, 2, 3}, "NCHW", "NC1HWC0"), 1);
  EXPECT_EQ(memory_map.reading_guide(), "A tile for each c1, h; in it c0 across, w down");
  EXPECT_EQ(memory_map.caption_at(100), "c1=1 h=0");
}

TEST(MemoryMap, IsPaintedByChannelWithPaddingHatched) {
  const Placement placement = half_floats({1, 3, 2, 2}, "NCHW", "CHW4");
  const MemoryMap memory_map(placement, 1);
  const MemoryMapView view{.width = 200, .height = 200, .zoom = 20};
  const MemoryMapStyle style{.color_axis = 1, .background = rgb(0x010203)};
  const std::vector<Color> pixels = paint_memory_map(placement, memory_map, view, style);
  for (int64_t offset = 0; offset < placement.elements(); ++offset) {
    const Point middle = view.to_pixel(memory_map.corner_of(offset) + kElementMiddle);
    const auto x = static_cast<int>(middle.x);
    const auto y = static_cast<int>(middle.y);
    EXPECT_EQ(pixels[y * view.width + x],
              offset % 4 == 3 ? hatch_color(x, y, style) : coordinate_color(offset % 4, 3, false));
  }
  EXPECT_EQ(pixels.front(), style.background);
  EXPECT_NE(coordinate_color(0, 3, false), coordinate_color(1, 3, false));
}

}  // namespace
}  // namespace shapescope::figures
