#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/testing.h"

namespace shapescope::test {

TEST(Output, NeverReplacesAnInputUnderAnyOfItsNames) {
  const ScratchFolder folder;
  const std::string photograph = file_contents(source_path("assets/images/chelsea.png"));
  const std::string input = folder.write("cat.png", photograph);
  std::vector names{"cat.png", "./cat.png", "hard.png"};
  if (can_make_links()) std::filesystem::create_symlink(input, folder.path(names.emplace_back("soft.png")));
  std::filesystem::create_hard_link(input, folder.path("hard.png"));
  for (const char* command : {"resize", "compare"}) {
    for (const char* name : names) {
      const Outcome outcome = run_cli({command, input, "--size", "8x8", "-o", folder.path(name)});
      EXPECT_EQ(outcome.status, 2);
      EXPECT_PRED2(contains, outcome.err, "is the input");
    }
  }
  EXPECT_EQ(file_contents(input), photograph);
}

TEST(Output, NeverReplacesAPartOfAnInputFolder) {
  const ScratchFolder folder;
  const std::string part = folder.write("model.mlpackage/Data/weights.svg", "weights");
  EXPECT_PRED2(contains, run_cli({"draw", folder.path("model.mlpackage"), "-o", part}).err, "part of the input");
  EXPECT_EQ(file_contents(part), "weights");
}

}  // namespace shapescope::test
