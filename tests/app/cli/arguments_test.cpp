#include <gtest/gtest.h>

#include "app/flags/command.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

flags::Arguments parsed(const std::vector<std::string>& words) {
  const flags::Command command{.most_operands = 2,
                               .options = {{.name = "output", .value = "OUT", .letter = 'o'},
                                           {.name = "size", .value = "WxH", .takes_pair = true},
                                           {.name = "json"}}};
  return flags::parse_arguments(command, words);
}

TEST(Arguments, AValueMayBeJoinedToItsOptionOrFollowIt) {
  EXPECT_EQ(parsed({"-oa", "-o", "-b", "--output=c=d", "--output", "e", "--output="}).values("output"),
            (std::vector<std::string>{"a", "-b", "c=d", "e", ""}));
  EXPECT_EQ(parsed({"--size", "224,", "112", "7"}).value("size"), "224, 112");
}

TEST(Arguments, ALoneDashAndWhatFollowsTwoAreOperands) {
  const flags::Arguments arguments = parsed({"-", "--json", "--", "--output"});
  EXPECT_EQ(arguments.operands, (std::vector<std::string>{"-", "--output"}));
  EXPECT_TRUE(arguments.has("json"));
}

TEST(Arguments, NamesTheWordThatIsWrong) {
  EXPECT_PRED2(contains, error_of([] { parsed({"--json=yes"}); }), "unknown option --json=yes");
  EXPECT_PRED2(contains, error_of([] { parsed({"-o"}); }), "-o needs a value");
}

}  // namespace
}  // namespace shapescope::test
