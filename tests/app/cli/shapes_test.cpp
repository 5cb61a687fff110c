#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/testing.h"

namespace shapescope {
namespace {

const std::string& unet_path() {
  static const std::string kPath = test::source_path("assets/models/unet.onnx");
  return kPath;
}

TEST(ShapesCommand, PrintsExpressionsAndRangesAsJson) {
  const test::Outcome outcome = test::run_cli({"shapes", unet_path(), "--json", "--dim", "W=32..64"});
  ASSERT_EQ(outcome.status, 0);
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report["format"], "onnx");
  EXPECT_EQ(report["layers"][0]["op"], "Conv");
  EXPECT_EQ(report["tensors"]["pool1:0"]["shape"].dump(), R"(["N",8,"H // 2","W // 2"])");
  EXPECT_EQ(report["tensors"]["pool1:0"]["ranges"].dump(), "[[1,null],[8,8],[8,null],[16,32]]");
  EXPECT_EQ(nlohmann::json::parse(test::run_cli({"shapes", unet_path(), "--json", "--summary"}).out)["tensors"].size(),
            2U);
}

TEST(ShapesCommand, AShapeErrorIsAResultWithStatusOne) {
  const test::Outcome outcome = test::run_cli({"shapes", unet_path(), "--input", "1x3x250x256"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(test::contains(outcome.out, "error at up4/concat: Concat joins 30 and 31"));
  EXPECT_TRUE(test::contains(outcome.out, "It works with H = 240: --input image=1,3,240,256"));
}

TEST(ShapesCommand, ShowsALayoutsPadding) {
  EXPECT_TRUE(
      test::contains(test::run_cli({"shapes", unet_path(), "--input", "1,3,32,32", "--layout", "nc1hwc0", "--csv"}).out,
                     "1×1×32×32×16,87.5%"));
}

TEST(ShapesCommand, NamesStayTextInEveryForm) {
  const std::string path = test::source_path("tests/data/onnx/odd_names.onnx");
  for (const char* form : {"--ignore-declared", "--csv", "--markdown", "--json"}) {
    EXPECT_FALSE(test::contains(test::run_cli({"shapes", path, form}).out, "\x1b")) << form;
  }
  EXPECT_TRUE(test::contains(test::run_cli({"shapes", path, "--csv"}).out, "\n\"'=SUM(A1) \"\"%s\"\""));
  EXPECT_TRUE(test::contains(test::run_cli({"shapes", path, "--markdown"}).out, "\\|&lt;b&gt;"));
  EXPECT_EQ(test::run_cli({"shapes", path, "--input", "in=put=2,3"}).status, 0);
}

TEST(ShapesCommand, BadInputNamesItsCauseWithStatusTwo) {
  const test::ScratchFolder folder;
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"shapes", folder.path("absent.onnx")}, "absent.onnx"},
      {{"shapes", folder.write("nothing.onnx", "")}, "empty"},
      {{"shapes", unet_path(), "--input", "picture=1,3"}, "no input 'picture'; it has image"},
      {{"shapes", unet_path(), "--dim", "Q=3"}, "no symbol 'Q'; it has N, H, W"},
      {{"shapes", unet_path(), "--dim", "H=2.5"}, "'2.5' is no size"},
      {{"explain", unet_path(), "concat"}, "similar names are up4/concat"}};
  for (const auto& [words, cause] : cases) {
    const test::Outcome outcome = test::run_cli(words);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_TRUE(test::contains(outcome.err, cause)) << outcome.err;
  }
}

TEST(ShapesCommand, NamesAnUnknownOptionAsItWasTyped) {
  for (const std::string option : {"-json", "-j", "--jason"}) {
    const auto outcome = test::run_cli({"shapes", unet_path(), option, "--summary"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(test::contains(outcome.err, "unknown option " + option + ";")) << outcome.err;
  }
}

TEST(AcceptsCommand, GivesAPeriodAndItsResidues) {
  const auto height = nlohmann::json::parse(test::run_cli({"accepts", unet_path(), "--json"}).out)["symbols"]["H"];
  EXPECT_EQ(height["min"], 16);
  EXPECT_EQ(height["period"], 16);
  EXPECT_EQ(height["residues"].dump(), "[0]");
  EXPECT_EQ(height["exact"], true);
}

TEST(OperatorsCommand, IsWhatTheManualShows) {
  EXPECT_EQ(test::run_cli({"operators"}).out, test::file_contents(test::source_path("docs/onnx-operators.md")));
}

TEST(ShapesCommand, TotalsSayWhenALayerHasNoRule) {
  const test::ScratchFolder folder;
  const std::string path = folder.write(
      "net.json", R"({"confs": [{"layer": {"dense": {"nin": 4, "nout": 3}}}, {"layer": {"myOwn": {"nout": 9}}}]})");
  EXPECT_TRUE(test::contains(test::run_cli({"shapes", path, "--summary", "--csv"}).out,
                             "Total,parameters,15,may be more: no rule for 1 layer"));
  EXPECT_TRUE(test::contains(test::run_cli({"shapes", path, "--json"}).out, R"("uncounted_layers":["layer1"])"));
  EXPECT_TRUE(test::contains(test::run_cli({"explain", path, "layer1"}).out, "may be more"));
  EXPECT_FALSE(test::contains(test::run_cli({"explain", path, "layer0"}).out, "may be more"));
  EXPECT_FALSE(test::contains(test::run_cli({"shapes", unet_path()}).out, "may be more"));
}

}  // namespace
}  // namespace shapescope
