#include <gtest/gtest.h>

#include "app/cli/program.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

TEST(Manual, CompletionKnowsEveryCommandOptionAndPreset) {
  for (const char* shell : {"bash", "zsh", "fish"}) {
    const std::string script = test::run_cli({"--completion", shell}).out;
    for (const flags::Command& command : cli::all_commands()) {
      EXPECT_TRUE(test::contains(script, command.name)) << shell;
      for (const flags::Option& option : command.options) EXPECT_TRUE(test::contains(script, option.name)) << shell;
    }
    EXPECT_TRUE(test::contains(script, ":lanczos4")) << shell;
  }
  EXPECT_EQ(test::run_cli({"--completion", "csh"}).status, 2);
}

TEST(Manual, ManPageHasASectionForEachCommand) {
  const std::string page = test::run_cli({"--man-page"}).out;
  for (const flags::Command& command : cli::all_commands()) EXPECT_TRUE(test::contains(page, "\n.SS " + command.name));
  EXPECT_TRUE(test::contains(page, R"(\-o, \-\-output)"));
}

}  // namespace
}  // namespace shapescope
