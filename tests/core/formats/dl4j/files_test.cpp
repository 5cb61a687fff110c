#include <gtest/gtest.h>

#include "tests/core/formats/dl4j/networks.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

std::string lenet_sample() { return file_contents(source_path("assets/models/dl4j_lenet.json")); }

std::string refusal_of(const std::string& file) {
  return error_of([&] { Dl4jRun{file}; });
}

TEST(Dl4jFiles, BothDialectsReadAlikeAsJsonAndYaml) {
  const std::vector<std::string> files = {
      R"({"confs": [{"layer": {"dense": {"nin": 4, "nout": 3, "momentum": "NaN", "activationFunction": "relu"}}}]})",
      list_network({part("layers.DenseLayer", R"("nIn": 4, "nOut": 3, "layerName": null)")}),
      "---\nconfs:\n- layer: !<dense>\n    activationFn: !<ReLU> {}\n    momentum: NaN\n    nin: 4\n    nout: 3\n",
      "\xEF\xBB\xBF---\r\nconfs:\r\n- layer: !<org.deeplearning4j.nn.conf.layers.DenseLayer>\r\n    nin: 4\r\n    "
      "nout: 3\r\n"};
  for (const std::string& file : files) EXPECT_EQ(Dl4jRun(file).shape("layer0"), "N×3") << file;
}

TEST(Dl4jFiles, EditedAndPastedTextReadsAsCleanTextDoes) {
  const std::vector<std::string> files = {
      R"({"confs": [{"layer": {"dense": {"layerName": "a,] \"NaN", "nin": 4, /* " */ "nout": 3, "l2": NaN, "l1": -Infinity,},},},],})",
      "```yaml\nconfs:\n- layer: !<dense>\n    layerName: 'a,] \"NaN'\n    nin: 4\n\t\n    nout: 3\n```\n",
      "confs:\r- layer: !<dense>\r\xC2\xA0   layerName: 'a,] \"NaN'\r    nin:\xC2\xA0"
      "4\r    nout: 3\r"};
  for (const std::string& file : files) EXPECT_EQ(Dl4jRun(file).shape("a,] \"NaN"), "N×3") << file;
  EXPECT_TRUE(contains(refusal_of("confs:\n- layer: !<dense>\n\tnin: 4\n"), "line 3 is indented with a tab"));
}

TEST(Dl4jFiles, AZipNeedsOnlyItsConfiguration) {
  const std::string zip = file_contents(source_path("tests/data/dl4j/in_folder.zip"));
  EXPECT_EQ(Dl4jRun(zip).shape(), "N×3");
  EXPECT_TRUE(contains(refusal_of(zip.substr(0, zip.size() / 2)), "zip"));
}

TEST(Dl4jFiles, TheRootStatesTheElementType) {
  const Dl4jRun run(R"({"dataType": "HALF", "confs": [{"layer": {"embedding": {"nin": 4, "nout": 3}}}]})");
  EXPECT_EQ(run.inference.tensor(run.inference.model->find_value("layer0")).type, ElementType::kFloat16);
}

TEST(Dl4jFiles, VerticesMayComeInAnyOrder) {
  const Dl4jRun run(R"({"networkInputs": ["x", "y"], "networkOutputs": ["last"],
      "vertexInputs": {"last": ["first"], "first": ["x", "y"]},
      "vertices": {"last": {"LayerVertex": {"layerConf": {"layer": {"gravesLSTM": {"nin": 4, "nout": 3}}}}},
                   "first": {"ElementWiseVertex": {"op": "Add"}}}})");
  EXPECT_EQ(run.shape("x"), "N×4×T");
  EXPECT_EQ(run.shape("y"), "N×4×T2");
  EXPECT_EQ(run.errors(), "");
}

TEST(Dl4jFiles, RepeatedNamesStayApart) {
  const Dl4jRun run(list_network({part("DenseLayer", R"("layerName": "a", "nin": 2, "nout": 3)"),
                                  part("DenseLayer", R"("layerName": "a", "nout": 4)")}));
  EXPECT_EQ(run.shape("a"), "N×3");
  EXPECT_EQ(run.shape("a#1"), "N×4");
}

TEST(Dl4jFiles, DamageIsNamed) {
  const auto graph = [](const std::string& inputs) {
    return R"({"networkInputs": ["x"], "vertices": {"v": {"MergeVertex": {}}}, "vertexInputs": {"v": [)" + inputs +
           "]}}";
  };
  EXPECT_TRUE(contains(refusal_of(lenet_sample().substr(0, 300)), "not valid JSON"));
  EXPECT_TRUE(contains(refusal_of("confs:\n- layer: [\n"), "not valid YAML"));
  EXPECT_TRUE(contains(refusal_of(R"({"confs": []})"), "has no layers"));
  EXPECT_TRUE(contains(refusal_of(R"({"confs": [{"layer": 3}]})"), "names no class"));
  EXPECT_TRUE(contains(refusal_of(graph(R"("x", "v")")), "cycle"));
  EXPECT_TRUE(contains(refusal_of(graph(R"("lost")")), "'lost', which is no vertex"));
  EXPECT_TRUE(contains(refusal_of(graph("")), "no input for 'v'"));
  EXPECT_TRUE(contains(refusal_of(R"({"confs": )" + std::string(1000, '[')), "nests deeper"));
  std::string bomb = "confs: []\nk0: &k0 [1, 2]\n";
  for (int level = 1; level < 40; ++level) bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", level, level - 1);
  EXPECT_TRUE(contains(refusal_of(bomb), "aliases"));
}

TEST(Dl4jFiles, ABadSettingFailsOnlyItsLayer) {
  const Dl4jRun run(
      list_network({part("DenseLayer", R"("nin": 2, "nout": 3)"), part("DenseLayer", R"("nout": "many")")}));
  EXPECT_EQ(run.shape("layer0"), "N×3");
  EXPECT_TRUE(contains(run.errors(), "nOut is 'many'"));
}

TEST(Dl4jFiles, ParametersAreCountedFromTheConfiguration) {
  const auto counts = [](const std::string& layer, int parameters) {
    const ScratchFolder folder;
    const Outcome outcome = run_cli({"shapes", folder.write("net.json", list_network({layer})), "--json"});
    EXPECT_TRUE(contains(outcome.out, fmt::format("\"parameters\":{},", parameters))) << layer << outcome.out;
  };
  counts(part("DenseLayer", R"("nin": 4, "nout": 3, "hasBias": false)"), 4 * 3);
  counts(part("GravesLSTM", R"("nin": 4, "nout": 3)"), 4 * 3 * (4 + 3 + 1) + 3 * 3);
  counts(part("SeparableConvolution2D", R"("nin": 4, "nout": 5, "kernelSize": [3, 3], "depthMultiplier": 2)"),
         9 * 8 + 8 * 5 + 5);
}

TEST(Dl4jFiles, TheTableShowsInputTypesAndPreprocessors) {
  const std::string path = source_path("assets/models/dl4j_lenet.json");
  const Outcome fine = run_cli({"shapes", path});
  EXPECT_EQ(fine.status, 0);
  for (const char* text : {"CNNFlat(28, 28, 1)", "FeedForwardToCnn", "stored: a flat image", "N×16×4×4"})
    EXPECT_TRUE(contains(fine.out, text)) << fine.out;
  const Outcome larger = run_cli({"shapes", path, "--input-type", "input=cnn:32,32,1"});
  EXPECT_EQ(larger.status, 1);
  EXPECT_TRUE(contains(larger.out + larger.err, "change inputHeight from 28 to 32")) << larger.out;
}

TEST(Dl4jFiles, Utf16ReadsAsUtf8Does) {
  const std::u16string text = uR"({"confs": [{"layer": {"dense": {"layerName": "é層😀", "nin": 4, "nout": 3}}}]})";
  for (const std::u16string& units : {text, u"\uFEFF" + text}) {
    for (const bool big_endian : {false, true}) {
      std::string file;
      for (const char16_t unit : units) {
        for (const bool high : {big_endian, !big_endian}) file += static_cast<char>(high ? unit >> 8 : unit);
      }
      EXPECT_EQ(Dl4jRun(file).shape("é層😀"), "N×3");
    }
  }
}

}  // namespace
}  // namespace shapescope::test
