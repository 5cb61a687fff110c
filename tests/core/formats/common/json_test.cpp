#include "core/formats/common/json.h"

#include <gtest/gtest.h>

#include "tests/support/testing.h"

namespace shapescope {
namespace {

TEST(ReadJson, TakesNumbersThatJsonLacksAsText) {
  EXPECT_EQ(read_json(R"([NaN, -Infinity, -1, "\"NaN[", Infinity])", "bad").dump(),
            R"(["NaN","-Infinity",-1,"\"NaN[","Infinity"])");
}

TEST(ReadJson, RefusesEditsAndDeepNesting) {
  const auto refusal = [](const std::string& text) { return test::error_of([&] { read_json(text, "bad"); }); };
  EXPECT_TRUE(refusal("[1,\n]").starts_with("bad: parse error at line 2"));
  EXPECT_TRUE(refusal("[1] // one").starts_with("bad: "));
  EXPECT_EQ(refusal(std::string(kMostJsonNesting, '[') + std::string(kMostJsonNesting, ']')), "");
  EXPECT_TRUE(test::contains(refusal(std::string(kMostJsonNesting + 1, '[')), "nested"));
}

}  // namespace
}  // namespace shapescope
