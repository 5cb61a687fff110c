#include "core/support/os/process.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "core/support/error.h"

namespace shapescope {

constexpr IsolationLimits kTestLimits{.cpu_seconds = 10, .wall_seconds = 30, .extra_bytes = uint64_t{1} << 30};

TEST(Isolation, GivesTheAnswerOfWorkThatEnds) {
  const std::string longer_than_a_pipe(1 << 20, 'x');
  EXPECT_EQ(run_isolated([&] { return std::string(longer_than_a_pipe); }, kTestLimits, {}), longer_than_a_pipe);
}

TEST(Isolation, GivesNothingForWorkThatThrowsOrCrashes) {
  EXPECT_EQ(run_isolated([]() -> std::string { fail("damaged"); }, kTestLimits, {}), std::nullopt);
  EXPECT_EQ(run_isolated([]() -> std::string { std::abort(); }, kTestLimits, {}), std::nullopt);
}

}  // namespace shapescope
