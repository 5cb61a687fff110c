#include <gtest/gtest.h>

#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(Inputs, AHeightOf250FailsAtTheUNetsConcatAndOneClickMendsIt) {
  App app({"--sample", "lenet"});
  app.choose("Samples", "U-Net");
  EXPECT_TRUE(app.shows("No problems", "Problems"));
  EXPECT_TRUE(app.shows("a multiple of 16", "Inputs"));

  app.fill("H", "250", "Inputs");
  EXPECT_TRUE(app.shows("1 error", "Problems"));
  EXPECT_TRUE(app.shows("Concat joins 30 and 31", "Problems"));
  app.click("up4/concat", "Problems");
  EXPECT_TRUE(app.shows("They parted at pool4", "Inspector"));
  app.click("Go to pool4", "Inspector");
  EXPECT_TRUE(app.shows("MaxPool", "Inspector"));
  EXPECT_TRUE(app.shows("= 15", "Inspector"));

  app.click("H = 256", "Problems");
  EXPECT_TRUE(app.shows("No problems", "Problems"));
  EXPECT_TRUE(app.shows("256", "Inputs"));
}

TEST(Inputs, ADragUpdatesTheShapesAndIsOneStepOfUndo) {
  App app({"--view", "table"});
  const Seen slider = app.find("H slider");
  app.drag(slider.at(0.3), {slider.right + 5, slider.at().y});
  EXPECT_TRUE(app.shows("N×8×512×W", "Table"));
  app.press("ctrl+z");
  EXPECT_TRUE(app.shows("N×8×H×W", "Table"));
  app.press("ctrl+y");
  EXPECT_TRUE(app.shows("N×8×512×W", "Table"));
}

TEST(Inputs, ArrowKeysStepThroughTheSizesThatWork) {
  App app({"--view", "table", "--dim", "H=250"});
  app.click("H", "Inputs");
  app.press("Up");
  EXPECT_TRUE(app.shows("N×8×256×W", "Table"));
  app.press("Up");
  EXPECT_TRUE(app.shows("N×8×272×W", "Table"));
}

TEST(Inputs, RefusesWhatIsNoSizeAndKeepsTheShapes) {
  App app({"--view", "table", "--dim", "H=64"});
  app.click("H", "Inputs");
  app.type("tall");
  EXPECT_TRUE(app.shows("Type a whole number", "Tooltip"));
  app.press("Return");
  EXPECT_TRUE(app.shows("N×8×64×W", "Table"));
}

TEST(Inputs, FixedSizesBecomeOtherNumbersOrSymbols) {
  App app({"--sample", "lenet", "--view", "table"});
  app.fill("H", "28", "Inputs");
  EXPECT_TRUE(app.shows("N×6×24×28", "Table"));
  EXPECT_TRUE(app.shows("fc1", "Problems"));
  app.click("Use symbols");
  EXPECT_TRUE(app.shows("N×1×H×W", "Table"));
  app.fill("Shape", "2x1x32x32");
  EXPECT_TRUE(app.shows("2×400", "Table"));
  app.click("Reset");
  EXPECT_TRUE(app.shows("N×400", "Table"));
  app.click("Use numbers");
  EXPECT_TRUE(app.shows("1×400", "Table"));
}

TEST(Inputs, HintsHoldForTheOtherSizesAsTheyAre) {
  App app({"--sample", "lenet", "--view", "table"});
  app.fill("H", "28", "Inputs");
  EXPECT_TRUE(app.shows("32 to 35 at W = 32", "Inputs"));
  app.fill("W", "28", "Inputs");
  EXPECT_TRUE(app.shows("none works at W = 28", "Inputs"));
  EXPECT_TRUE(app.shows("none works at H = 28", "Inputs"));
  app.click("H = 32, W = 32", "Problems");
  EXPECT_TRUE(app.shows("No problems", "Problems"));
}

TEST(Inputs, APastedShapeInTheOtherLayoutIsMendedByOneClick) {
  App app({"--sample", "resnet", "--view", "table"});
  app.fill("Shape", "torch.Size([1, 224, 224, 3])");
  app.click("1×3×224×224 (channels first)", "Problems");
  EXPECT_TRUE(app.shows("No problems", "Problems"));
}

TEST(Inputs, AnotherDl4jInputTypeIsReadAndCanBeUndone) {
  App app({"--sample", "dl4j_lenet", "--view", "table"});
  EXPECT_TRUE(app.shows("FeedForwardToCnn", "Table"));
  EXPECT_TRUE(app.shows("a flat image", "Table"));
  app.choose("Input type", "CNN");
  EXPECT_TRUE(app.hides("N×784", "Table"));
  app.fill("Type sizes", "32, 32, 1");
  EXPECT_TRUE(app.shows("N×1×32×32", "Table"));
  EXPECT_TRUE(app.shows("error", "Problems"));
  app.press("ctrl+z");
  app.press("ctrl+z");
  EXPECT_TRUE(app.shows("N×784", "Table"));
  EXPECT_TRUE(app.shows("No problems", "Problems"));
}

TEST(Inputs, ATipLiesBesideThePanel) {
  App app;
  app.hover(app.find("H", "Inputs").at());
  const Seen tip = app.find("Type a size", "Tooltip");
  EXPECT_GE(tip.left, app.find("Use numbers").right);
}

}  // namespace
}  // namespace shapescope::test
