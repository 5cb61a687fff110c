// Signatures, functions and paired lists of shapes, as the commands show them.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/support/zip.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

class EntryPointCommands : public testing::Test {
 protected:
  std::string tflite(const std::string& name) const {
    const std::string bytes = file_contents(source_path("tests/data/tflite/functions.zip"));
    return scratch_.write(name, ZipArchive(bytes).read(name, 1 << 20));
  }

  static std::string coreml(const std::string& name) { return source_path("tests/data/coreml/" + name + ".mlpackage"); }

  // With single spaces between the columns.
  static std::string summary(const std::string& path, std::vector<std::string> words) {
    words.insert(words.begin(), {"shapes", path, "--summary"});
    const Outcome outcome = run_cli(words);
    std::string text = outcome.out + outcome.err;
    text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
    return text;
  }

  struct Case {
    std::vector<std::string> flags;
    const char* shown;
  };

  static void expect_summaries(const std::string& path, const std::vector<Case>& cases) {
    for (const Case& each : cases) EXPECT_PRED2(contains, summary(path, each.flags), each.shown);
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(EntryPointCommands, ChooseASignatureByItsNameOrByItsInput) {
  expect_summaries(tflite("signatures.tflite"),
                   {{{}, "Signature detect image -> boxes, scores shown"},
                    {{}, "Signature sum rows -> total --signature sum"},
                    {{"--input", "image=2,7,3"}, "Output boxes (PartitionedCall:0) 2×7×4"},
                    {{"--input", "grid=2,7,3"}, ":0) 42 "},
                    {{"--input", "flatten_grid:0=2,7,3"}, ":0) 42 "},
                    {{"--signature", "repeat", "--input", "rows=2,7,3"}, ":0) 4×7×3 "},
                    {{"--signature", "sum", "--input", "2,7,3"}, ":0) 2×3 "},
                    {{"--input", "rows=2,7,3"}, "repeat, sum all take rows; choose one with --signature"},
                    {{"--signature", "sum", "--input", "grid=1"}, "'grid' is an input of 'flatten'"},
                    {{"--signature", "none"}, "no signature 'none'; it has detect, flatten, repeat, sum"},
                    {{"--json"}, R"("shown":true,"inputs":{"image":"detect_image:0"})"}});
}

TEST_F(EntryPointCommands, ChooseAFunctionTheSameWay) {
  expect_summaries(coreml("functions"), {{{}, "Function extend tokens -> scores shown"},
                                         {{}, "Output scores 1×1 "},
                                         {{"--function", "prompt"}, "Output scores 1×8 "},
                                         {{"--input", "features=2,6"}, "Output turned 6×2 "},
                                         {{"--function", "main"}, "no function 'main'"}});
  EXPECT_PRED2(contains, summary(source_path("assets/models/lenet.onnx"), {"--function", "main"}),
               "names no signatures or functions");
}

TEST_F(EntryPointCommands, DiffLooksAtEverySignature) {
  const std::string first = tflite("signatures.tflite");
  const std::string second = tflite("signatures_longer.tflite");
  EXPECT_EQ(run_cli({"diff", first, first}).status, 0);
  const Outcome whole = run_cli({"diff", first, second});
  EXPECT_EQ(whole.status, 1);
  EXPECT_PRED2(contains, whole.out, "this is repeat");
  const Outcome one = run_cli({"diff", first, second, "--signature", "sum"});
  EXPECT_EQ(one.status, 0);
  EXPECT_PRED2(contains, one.out, "Not compared: detect, flatten, repeat");
  EXPECT_EQ(run_cli({"diff", first, first, "--signature", "sum", "--signature", "repeat"}).status, 1);
}

// The lists are 4, 6, 6, 9 for ids and mask, and 20, 30, 40, 30 for memory.
TEST_F(EntryPointCommands, ListsOfShapesPairByIndex) {
  expect_summaries(coreml("paired"),
                   {{{"--input", "ids=1,4"}, "Output joined 1×28 "},
                    {{"--input", "ids=1,9"}, "Output joined 1×48 "},
                    {{"--input", "memory=1,40"}, "Output joined 1×52 "},
                    {{"--input", "mask=1,6", "--input", "memory=1,30"}, "Output joined 1×42 "},
                    {{"--dim", "d1=4"}, "Output joined 1×28 "},
                    {{"--input", "ids=1,6", "--input", "memory=1,20"}, "with ids at 1×6, it must be 1×30 or 1×40"},
                    {{"--input", "ids=1,5"}, "none of the shapes that the file lists"}});
}

}  // namespace
}  // namespace shapescope::test
