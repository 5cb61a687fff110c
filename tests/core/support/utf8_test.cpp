#include "core/support/utf8.h"

#include <gtest/gtest.h>

#include <sstream>

#include "core/report/text_table.h"

namespace shapescope {

TEST(Utf8, EachBrokenByteIsOneReplacement) {
  EXPECT_EQ(code_points("a×\xE2\x82z\xED\xA0\x80"), U"a×\uFFFD\uFFFDz\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(to_utf8(0x1F600) + to_utf8(0xD800), "\U0001F600\uFFFD");
}

TEST(Utf8, FindsTheStartOfACharacter) {
  const std::string_view text = "a卷\x80";
  const size_t starts[] = {0, 1, 1, 1, 4};
  for (size_t at = 0; at < text.size(); ++at) EXPECT_EQ(character_start(text, at), starts[at]) << at;
}

TEST(Utf8, TablesLineUpWideAndCombiningCharacters) {
  std::ostringstream table;
  report::write_aligned(table, {{"卷积", "1"}, {"e\u0301", "2"}, {"conv", "3"}}, 0);
  EXPECT_EQ(table.str(), "卷积  1\ne\u0301     2\nconv  3\n");
}

}  // namespace shapescope
