#include <gtest/gtest.h>

#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

bool lights(App& app, std::string_view pane, Point point) {
  const Seen element = app.find("Lit element", pane);
  return element.left <= point.x && point.x < element.right && element.top <= point.y && point.y < element.bottom;
}

TEST(LayoutsTab, PointingAtOneSideLightsTheOtherAndShowsTheArithmetic) {
  App app({"--tab", "layouts"});
  const Point in_tensor = app.find("177", "Tensor").at();
  const Point in_memory = app.find("177", "Memory").at();
  app.hover(in_tensor);
  EXPECT_TRUE(app.shows("0, 17, 1, 2", "Element bar"));
  EXPECT_TRUE(app.shows("17 // 16", "Arithmetic"));
  EXPECT_TRUE(lights(app, "Memory", in_memory));

  app.hover(app.find("33", "Memory").at());
  EXPECT_TRUE(app.shows("0, 1, 0, 2", "Element bar"));
  EXPECT_TRUE(lights(app, "Tensor", app.find("33", "Tensor").at()));

  app.hover({in_memory.x + 150, in_memory.y});
  EXPECT_TRUE(app.shows("but C is only 20", "Arithmetic"));
  EXPECT_FALSE(app.has_control("Lit element", "Tensor"));
}

TEST(LayoutsTab, APinnedElementStepsThroughMemoryAndOutlastsAChangeOfLayout) {
  App app({"--tab", "layouts"});
  app.click("17", "Tensor");
  app.press("Right");
  EXPECT_TRUE(app.shows("0, 2, 0, 1", "Element bar"));
  app.press("Down");
  EXPECT_TRUE(app.shows("0, 2, 0, 2", "Element bar"));
  app.click("NHWC", "Comparison");
  EXPECT_TRUE(app.shows("42", "Element bar"));
  app.press("Escape");
  EXPECT_TRUE(app.shows("Point at an element", "Arithmetic"));
  app.press("space");
  EXPECT_TRUE(app.shows("offset×2", "Arithmetic"));
}

TEST(LayoutsTab, TakesAShapeATypeAndTwoLayouts) {
  App app({"--tab", "layouts"});
  app.fill("Shape", "3x3x40x5");
  app.choose("Given as", "HWCN");
  app.choose("Type", "int8");
  app.choose("Stored as", "C1HWNCoC0");
  EXPECT_TRUE(app.shows("2×3×3×5×32×32", "Memory bar"));

  app.choose("Type", "uint8");
  EXPECT_TRUE(app.shows("holds only float32, float16 and int8", "Setup"));
  app.choose("Type", "float16");
  EXPECT_TRUE(app.shows("3×3×3×5×16×16", "Memory bar"));

  app.choose("Examples", "A matrix in tiles");
  EXPECT_TRUE(app.shows("3×2×16×16", "Memory bar"));
}

TEST(LayoutsTab, RefusesWhatCannotBeAndKeepsTheTensor) {
  App app({"--tab", "layouts"});
  app.click("Shape");
  app.type("0");
  EXPECT_TRUE(app.shows("at least 1", "Tooltip"));
  app.press("Return");
  EXPECT_TRUE(app.shows("1×2×2×3×16", "Memory bar"));
  app.click("Index");
  app.type("0,20,0,0");
  EXPECT_TRUE(app.shows("runs from 0 to 19", "Tooltip"));
}

TEST(LayoutsTab, GoesToAnyElementOfTheLargestTensor) {
  App app({"--tab", "layouts", "--shape", "1024,1024,1024,1024"});
  app.fill("Offset", "1099511627775");
  EXPECT_TRUE(app.shows("1023, 1023, 1023, 1023", "Element bar"));
  EXPECT_TRUE(app.has_control("Lit element", "Tensor"));
  app.choose("Stored as", "C1HWNCoC0");
  EXPECT_TRUE(app.shows("limit of 2^40", "Messages"));
  EXPECT_TRUE(app.shows("1024×64×1024×1024×16", "Memory bar"));
}

TEST(LayoutsTab, ZoomsDragsAndFits) {
  App app({"--tab", "layouts", "--index", "0,17,0,0"});
  const Seen fitted = app.find("Lit element", "Memory");
  app.scroll(fitted.at(), 2);
  const Seen zoomed = app.find("Lit element", "Memory");
  EXPECT_GT(zoomed.right - zoomed.left, 2 * (fitted.right - fitted.left));
  app.drag(zoomed.at(), {zoomed.at().x, zoomed.at().y - 60});
  EXPECT_NEAR(app.find("Lit element", "Memory").top, zoomed.top - 60, 2);
  app.hover(app.find("Examples").at());
  app.press("f");
  EXPECT_EQ(app.find("Lit element", "Memory").left, fitted.left);
}

}  // namespace
}  // namespace shapescope::test
