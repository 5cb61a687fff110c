#include "core/image/preview.h"

#include <gtest/gtest.h>

#include "core/image/patterns.h"
#include "core/support/error.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

std::shared_ptr<Image> shared_pattern(std::string_view name, int width, int height) {
  return std::make_shared<Image>(draw_pattern(find_pattern(name), width, height));
}

TEST(Patterns, AreWhatTheirNamesSay) {
  EXPECT_EQ(shared_pattern("NUMBERS", 4, 4)->at(1, 2, 0), 100);
  EXPECT_EQ(shared_pattern("impulse", 9, 9)->at(4, 4, 0), 255);
  EXPECT_EQ(shared_pattern("ramp", 6, 1)->at(1, 0, 0), 51);
  const auto ring = shared_pattern("ring", 101, 101);
  EXPECT_EQ(std::tuple(ring->at(50, 50, 0), ring->at(89, 50, 0), ring->at(91, 50, 0)), std::tuple(0.0, 219.0, 0.0));
  EXPECT_TRUE(test::contains(test::error_of([] { find_pattern("stripes"); }), "zone-plate"));
}

TEST(Preview, ChoosesBlackAndWhiteFromTheValues) {
  const auto range = [](ElementType type, double least, double greatest) {
    Image image(2, 1, 1, type);
    image.set(0, 0, 0, least);
    image.set(1, 0, 0, greatest);
    return value_range_of(image);
  };
  EXPECT_EQ(range(ElementType::kUint8, 3, 9), (ValueRange{0, 255}));
  EXPECT_EQ(range(ElementType::kUint16, 3, 4000), (ValueRange{0, 4095}));
  EXPECT_EQ(range(ElementType::kFloat32, 0.25, 0.5), (ValueRange{0, 1}));
  EXPECT_EQ(range(ElementType::kFloat32, -0.25, 0.5), (ValueRange{-1, 1}));
  EXPECT_EQ(range(ElementType::kFloat32, -2, 3), (ValueRange{-2, 3}));
  EXPECT_EQ(range(ElementType::kInt16, 900, 900), (ValueRange{0, 900}));
}

TEST(Preview, ReducedLevelsAverage) {
  const Preview preview = Preview::of_image(shared_pattern("checkerboard", 201, 90), {});
  EXPECT_EQ(preview.level_for(3), 0);
  EXPECT_EQ(preview.level_for(0.6), 0);
  EXPECT_EQ(preview.level_for(0.4), 1);
  EXPECT_EQ(preview.width(preview.level_for(0.001)), 26);
  EXPECT_EQ(preview.colors(0, {1, 0, 2, 1}).at(0, 0, 2), 255);
  EXPECT_EQ(preview.colors(1, {7, 7, 1, 1}).at(0, 0, 1), 128);
}

TEST(Preview, OneDifferingPixelSurvivesEveryLevel) {
  const auto changed = shared_pattern("ramp", 256, 256);
  changed->set(255, 0, 0, 254);
  const Preview map = Preview::of_difference(changed, shared_pattern("ramp", 256, 256), 1);
  const Image smallest = map.colors(3, {0, 0, 32, 32});
  EXPECT_EQ(smallest.at(31, 0, 0), heat_color(1)[0]);
  EXPECT_EQ(smallest.at(30, 0, 0), 0);
}

TEST(Preview, StopsWhenAsked) {
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(Preview::of_image(shared_pattern("ramp", 64, 64), {}, source.get_token()), Cancelled);
}

}  // namespace
}  // namespace shapescope
