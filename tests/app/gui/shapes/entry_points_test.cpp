#include <gtest/gtest.h>

#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(EntryPoints, AnotherFunctionOpensBesideTheFirstAndCanBeCompared) {
  App app({source_path("tests/data/coreml/functions.mlpackage"), "--view", "table"});
  EXPECT_TRUE(app.shows("1×1×4", "Table"));
  app.choose("Function", "prompt");
  EXPECT_TRUE(app.shows("1×8×4", "Table"));
  app.choose("Function", "extend");
  EXPECT_TRUE(app.shows("1×1×4", "Table"));
  app.click("Compare", "Models");
  EXPECT_TRUE(app.shows("prompt of functions.mlpackage"));
}

TEST(EntryPoints, AnInputsNameOnTheCommandLineChoosesOne) {
  App app({source_path("tests/data/coreml/functions.mlpackage"), "--view", "table", "--input", "features=2,6"});
  EXPECT_TRUE(app.shows("6×2", "Table"));
  app.press("ctrl+r");
  EXPECT_TRUE(app.shows("6×2", "Table"));
}

}  // namespace
}  // namespace shapescope::test
