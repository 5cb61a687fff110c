#include <gtest/gtest.h>

#include "tests/support/testing.h"

namespace shapescope {
namespace {

test::Outcome lay_out_image(const std::vector<std::string>& more) {
  std::vector<std::string> words = {"layout", "--shape", "1x3x4x5", "--from", "nchw",
                                    "--to",   "NC1HWC0", "--dtype", "float16"};
  words.insert(words.end(), more.begin(), more.end());
  return test::run_cli(words);
}

TEST(LayoutCommand, PrintsJson) {
  EXPECT_EQ(lay_out_image({"--index", "0,2,1,3", "--json"}).out,
            R"({"shape":[1,1,4,5,16],"axes":["N","C1","H","W","C0"],"elements":320,"padding_elements":260,)"
            R"("bytes":640,"element":[0,2,1,3],"index":[0,0,1,3,2],"offset":130})"
            "\n");
}

TEST(LayoutCommand, PrintsTheArithmetic) {
  const std::string text = lay_out_image({"--index", "0,2,1,3"}).out;
  EXPECT_TRUE(test::contains(text, "NC1HWC0 1×1×4×5×16 (N, C1, H, W, C0)")) << text;
  EXPECT_TRUE(test::contains(text, "c0 = c % 16 = 2 % 16 = 2")) << text;
}

TEST(LayoutCommand, TellsWhatLiesAtAnOffset) {
  EXPECT_TRUE(test::contains(lay_out_image({"--offset", "130"}).out, "(n, c, h, w) = (0, 2, 1, 3)"));
  EXPECT_TRUE(test::contains(lay_out_image({"--offset", "131"}).out, "is padding"));
  EXPECT_TRUE(test::contains(lay_out_image({"--offset", "131", "--json"}).out, R"("element":null)"));
}

TEST(LayoutCommand, ListsTheLayouts) { EXPECT_TRUE(test::contains(test::run_cli({"layout", "--list"}).out, "HWC8")); }

TEST(LayoutCommand, RefusesWithAMessageAndNoResult) {
  for (const test::Outcome& outcome : {lay_out_image({"--offset", "320"}), lay_out_image({"--index", "0,3,0,0"}),
                                       lay_out_image({"--dtype", "real"}), test::run_cli({"layout"})}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err, "");
  }
}

}  // namespace
}  // namespace shapescope
