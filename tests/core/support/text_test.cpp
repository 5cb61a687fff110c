#include "core/support/text.h"

#include <gtest/gtest.h>

namespace shapescope {

TEST(Text, PrintableEscapesOnlyWhatATerminalWouldObey) {
  EXPECT_EQ(printable("größe 層"), "größe 層");
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(printable("\xff\xc2\x9b"), "\\xff\\xc2\\x9b");
}

TEST(Text, NumbersAreWholeWords) {
  EXPECT_EQ(parse_integer(" -12 "), -12);
  EXPECT_EQ(parse_integer("12px"), std::nullopt);
  EXPECT_EQ(parse_integer("99999999999999999999"), std::nullopt);
  EXPECT_EQ(parse_real("0.5"), 0.5);
  EXPECT_EQ(parse_integer("+3"), 3);
  EXPECT_EQ(parse_integer("+-3"), std::nullopt);
}

TEST(Text, OnlyAMatchingPairOfBracketsIsRemoved) {
  EXPECT_EQ(unbracketed(" [ 1, 2 ] "), "1, 2");
  EXPECT_EQ(unbracketed("()"), "");
  EXPECT_EQ(unbracketed("[1, 2)"), "[1, 2)");
}

TEST(Text, ReplacementsAreNotSearchedAgain) {
  EXPECT_EQ(replace_all("1×2×3", "×", ","), "1,2,3");
  EXPECT_EQ(replace_all("aa", "a", "aa"), "aaaa");
}

TEST(Text, LargeAmountsAreShortened) {
  EXPECT_EQ(short_count(25'557'032), "25.6 M");
  EXPECT_EQ(short_count(999), "999");
  EXPECT_EQ(short_bytes(3 << 19), "1.5 MiB");
}

}  // namespace shapescope
