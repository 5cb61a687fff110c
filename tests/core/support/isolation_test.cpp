#include "core/support/os/isolation.h"

#include <gtest/gtest.h>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "tests/support/test_jobs.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

std::optional<std::string> isolated_answer(const IsolatedJob& job, std::string_view file = "") {
  constexpr IsolationLimits kLimits{.cpu_seconds = 10, .wall_seconds = 30, .extra_bytes = uint64_t{1} << 30};
  return run_isolated(job, file, "?", kLimits, {});
}

}  // namespace

TEST(Isolation, GivesTheAnswerOfWorkThatEnds) {
  const std::string longer_than_a_pipe(1 << 20, 'x');
  EXPECT_EQ(isolated_answer(kEchoJob, longer_than_a_pipe), longer_than_a_pipe + "?");
}

TEST(Isolation, HandsOverAPartOfAMappedFile) {
  const ScratchFolder folder;
  const MappedFile file(folder.write("large", std::string(5 << 20, 'x') + "the end."));
  EXPECT_EQ(isolated_answer(kEchoJob, file.bytes().substr(5 << 20, 7)), "the end?");
}

TEST(Isolation, GivesNothingForWorkThatThrowsOrCrashes) {
  EXPECT_EQ(isolated_answer(kThrowingJob), std::nullopt);
  EXPECT_EQ(isolated_answer(kCrashingJob), std::nullopt);
}

TEST(Isolation, SaysWhenItsProgramIsMissing) {
  isolate_in_program("/no/such/program");
  EXPECT_THROW(isolated_answer(kEchoJob), Error);
  isolate_in_program("");
}

}  // namespace shapescope::test
