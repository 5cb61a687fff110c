#include "core/render/display_list.h"

#include <gtest/gtest.h>

#include "core/render/raster.h"
#include "core/render/svg.h"
#include "tests/support/testing.h"

namespace shapescope::render {
namespace {

constexpr Color kBlackInk = rgb(0);

// The area that is not white, in pixels.
double inked_area(const Image& image) {
  double area = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) area += 1 - image.at(x, y, 0) / 255;
  }
  return area;
}

Image raster_of(Item item, double scale = 1) {
  return rasterize({.bounds = {-10, -10, 60, 40}, .items = {std::move(item)}}, scale);
}

TEST(Raster, CoversTheAreaOfEachShape) {
  EXPECT_NEAR(inked_area(raster_of(Box{.rect = {0.5, 0, 10, 4}, .fill = kBlackInk})), 40, 0.1);
  EXPECT_NEAR(inked_area(raster_of(Box{.rect = {0, 0, 20, 20}, .fill = kBlackInk, .radius = 10})), 314, 2);
  EXPECT_NEAR(inked_area(raster_of(Box{.rect = {0, 0, 20, 10}, .stroke = {kBlackInk, 2}})), 120, 1);
  EXPECT_NEAR(inked_area(raster_of(Polygon{{{0, 0}, {10, 0}, {0, 10}}, kBlackInk}, 2)), 200, 1);
  EXPECT_NEAR(inked_area(raster_of(Line{{{0, 0}, {32, 0}}, {kBlackInk, 2, true}})), 32, 1);
  EXPECT_NEAR(inked_area(raster_of(BezierPath{{{0, 0}, {5, 0}, {25, 0}, {30, 0}}, {kBlackInk}})), 30, 1);
}

TEST(Raster, ClipsWhatLiesOutside) {
  EXPECT_NEAR(inked_area(raster_of(Box{.rect = {-500, -500, 500, 500}, .fill = kBlackInk})), 100, 0.1);
  EXPECT_EQ(inked_area(raster_of(Box{.rect = {500, 500, 5, 5}, .fill = kBlackInk})), 0);
}

TEST(Raster, DrawsTextWhereItWasMeasured) {
  const Image image = raster_of(Text{.at = {0, 0}, .text = "H", .color = kBlackInk, .size = 20});
  Rect ink = Rect::around({15, 10}, 0, 0);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (image.at(x, y, 0) < 128) ink = ink.joined({1.0 * x, 1.0 * y, 1, 1});
    }
  }
  EXPECT_NEAR(ink.center().y, 10, 1);
  EXPECT_NEAR(ink.center().x, 10 + text_width("H", 20) / 2, 1);
  EXPECT_NEAR(ink.height, 20 * 2 * kBaselineDrop, 1);
}

TEST(Raster, StretchesPicturesWithoutSmoothing) {
  auto pixels = std::make_shared<Image>(2, 1, 1, ElementType::kUint8);
  pixels->set(0, 0, 0, 10);
  pixels->set(1, 0, 0, 200);
  const Image image = raster_of(Picture{{0, 0, 8, 4}, pixels});
  EXPECT_EQ(image.at(13, 11, 1), 10);
  EXPECT_EQ(image.at(14, 11, 1), 200);
}

TEST(Raster, RefusesAHugePicture) {
  EXPECT_TRUE(test::contains(test::error_of([] { rasterize({.bounds = {0, 0, 10, 1e6}}); }), "SVG"));
}

TEST(Svg, KeepsNamesAsText) {
  const std::string svg = to_svg({.bounds = {0, 0, 9, 9}, .items = {Text{.text = "<a&b>{}\x01", .color = kBlackInk}}});
  EXPECT_TRUE(test::contains(svg, ">&lt;a&amp;b&gt;{}\\x01</text>")) << svg;
}

TEST(Svg, WritesShapesWithTheirPaint) {
  const Box box{{1, 2, 3.125, 4}, faded(rgb(0x102030), 0.5), {kBlackInk, 2}, 9};
  EXPECT_TRUE(test::contains(to_svg({.items = {box}}),
                             R"(<rect x="1" y="2" width="3.13" height="4" rx="1.56" fill="#102030" )"
                             R"(fill-opacity="0.5" stroke="#000000" stroke-width="2"/>)"));
}

TEST(Font, ShortensInTheMiddleOnCharacterBoundaries) {
  const std::string name = "éncoder.layer.11.attention×";
  EXPECT_EQ(shortened(name, text_width(name, 12), 12), name);
  const std::string brief = shortened(name, 70, 12);
  EXPECT_LE(text_width(brief, 12), 70);
  EXPECT_TRUE(brief.starts_with("én") && brief.ends_with("n×") && test::contains(brief, "…")) << brief;
}

}  // namespace
}  // namespace shapescope::render
