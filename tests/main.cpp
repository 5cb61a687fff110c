#include <gtest/gtest.h>

#include "core/formats/isolated_jobs.h"
#include "tests/support/test_jobs.h"

int main(int count, char** words) {
  // On Windows, the child that does an isolated job is this program.
  const std::vector<std::string> given(words + 1, words + count);
  std::vector<shapescope::IsolatedJob> jobs(shapescope::test::kTestJobs.begin(), shapescope::test::kTestJobs.end());
  jobs.insert(jobs.end(), shapescope::isolated_jobs().begin(), shapescope::isolated_jobs().end());
  shapescope::serve_if_isolated(given, jobs);
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}
