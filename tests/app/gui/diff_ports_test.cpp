#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(DiffTab, ShowsWhichInputsAndOutputsPairAndInWhatLayout) {
  App app({"--sample", "port"});
  EXPECT_TRUE(app.shows("image 1×32×32×3", "Details"));
  EXPECT_TRUE(app.shows("paired by name; the second is the first transposed by (0, 2, 3, 1)", "Details"));
  app.click("Swap");
  EXPECT_TRUE(app.shows("transposed by (0, 3, 1, 2)", "Details"));
}

}  // namespace
}  // namespace shapescope::test
