#include <gtest/gtest.h>

#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(Dl4jWindow, ShowsTheSamplesPreprocessorsAndTakesAnotherInputType) {
  App app;
  app.choose("Samples", "LeNet (DL4J)");
  EXPECT_TRUE(app.shows("FeedForwardToCnn"));
  app.hover(app.find("FeedForwardToCnn").at());
  EXPECT_TRUE(app.shows("stored: a flat image goes into"));
  app.click("Table", "Toolbar");
  EXPECT_TRUE(app.shows("stored step", "Table"));
  app.choose("Input type", "CNN");
  app.fill("Type sizes", "32, 32, 1");
  EXPECT_TRUE(app.shows("change inputHeight from 28 to 32"));
}

TEST(Dl4jWindow, OneClickTakesATensorToTheLayoutsTab) {
  App app({"--sample", "dl4j_lenet", "--dim", "N=2", "--select", "pool1"});
  app.click("Show in Layouts");
  EXPECT_TRUE(app.shows("2×6×12×12", "Tensor bar"));
  EXPECT_TRUE(app.shows("2×1×12×12×16", "Memory bar"));
}

}  // namespace
}  // namespace shapescope::test
