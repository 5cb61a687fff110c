#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/image/image_file.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

nlohmann::json compared(std::vector<std::string> words) {
  words.insert(words.begin(), {"compare", "--json"});
  const Outcome outcome = run_cli(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out)["results"];
}

// The numbers are those of Pillow, OpenCV and scikit-image.
TEST(CompareCommand, MeasuresTwoLibrariesAndNamesTheFieldsThatDiffer) {
  const auto second = compared({"--pattern", "ring", "--policy", "pillow:bilinear", "--policy", "opencv:linear"})[1];
  EXPECT_EQ(second["max_error"], 127);
  EXPECT_NEAR(second["differing"].get<double>(), 132.0 / 576, 1e-9);
  EXPECT_NEAR(second["ssim"].get<double>(), 0.7147, 1e-4);
  EXPECT_EQ(second["fields"]["Antialiasing"], nlohmann::json({"off", "on"}));
}

TEST(CompareCommand, GroupsEqualResultsOfTheGrid) {
  const auto results = compared({"--pattern", "numbers", "--grid", "textbook"});
  ASSERT_EQ(results.size(), 18U);
  EXPECT_EQ(results[0]["group"], results[2]["group"]);
  EXPECT_NE(results[0]["group"], results[3]["group"]);
  EXPECT_TRUE(results[6]["group"].is_null());
  // Top-left nearest takes source row and column 0 where centred nearest takes 1.
  for (const int equal : {3, 4, 5}) EXPECT_EQ(results[equal]["max_error"], 50);
}

TEST(CompareCommand, TakesItsSizeAndReferenceFromAnImageMadeElsewhere) {
  const ScratchFolder folder;
  const std::string photo = source_path("assets/images/camera.png");
  run_cli({"resize", photo, "-o", folder.path("theirs.png"), "--size", "31x20", "--preset", "opencv:area"});
  const auto results =
      compared({photo, "--with", folder.path("theirs.png"), "--policy", "opencv:area", "--policy", "nearest"});
  EXPECT_EQ(results[1]["max_error"], 0);
  EXPECT_GT(results[2]["max_error"], 0);
}

TEST(CompareCommand, WritesALabelledSheet) {
  const ScratchFolder folder;
  for (const char* name : {"sheet.svg", "sheet.PNG"}) {
    const Outcome outcome =
        run_cli({"compare", "--pattern", "ramp", "--sweep", "Samplings", "--difference", "-o", folder.path(name)});
    EXPECT_TRUE(contains(outcome.out, "-0.75, -0.75 px")) << outcome.out << outcome.err;
  }
  EXPECT_TRUE(contains(file_contents(folder.path("sheet.svg")), "3  bilinear, align-corners, replicate"));
  EXPECT_GT(read_image(folder.path("sheet.PNG")).width(), 1000);
}

TEST(CompareCommand, NamesTheCauseOfBadUsageAndWritesNothing) {
  const ScratchFolder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "either an image or --pattern"},
      {{"--pattern", "rings"}, "no pattern 'rings'"},
      {{"--pattern", "ring", "--policy", "cubik"}, "'cubik' is no interpolation"},
      {{"--pattern", "ring", "--reference", "2"}, "from 1 to 1"},
      {{"--pattern", "ring", "--crop", "100,0,50,50"}, "inside the source of 128×128"},
      {{"--pattern", "ring", "--grid", "acl", "--sweep", "borders"}, "does not go with"},
      {{"--pattern", "ring", "--scale", "1e5"}, "limit"}};
  for (auto [words, cause] : cases) {
    words.insert(words.begin(), {"compare", "-o", folder.path("sheet.png")});
    const Outcome outcome = run_cli(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(contains(outcome.err, cause)) << outcome.err;
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("sheet.png")));
}

}  // namespace
}  // namespace shapescope::test
