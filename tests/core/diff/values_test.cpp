#include <gtest/gtest.h>

#include <cmath>
#include <regex>
#include <sstream>

#include "core/diff/dump.h"
#include "core/formats/read_model.h"
#include "core/run/inputs.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip.h"
#include "core/tensor/quantization.h"
#include "core/tensor/strided.h"
#include "tests/core/diff/verdict.h"
#include "tests/support/values.h"

namespace shapescope::diff {
namespace {

// The pairs of tests/oracles/diff_values.py.
class ValuesTest : public testing::Test {
 protected:
  std::string member(std::string_view name) const { return ZipArchive(bytes_).read(std::string(name), 1 << 20); }
  Inference open(std::string_view name) const {
    return infer(read_model(folder_.write(name, member(name)), {.keep_settings = true}));
  }

  // Every tensor of the model, as `run --all` gives them.
  static std::vector<NamedArray> dump_of(const Inference& inference) {
    std::vector<NamedArray> arrays;
    const RunRequest request{completed_inputs(inference, {}, 3), activations_of(*inference.model)};
    for (const auto& [value, array] : run(inference.model, request))
      arrays.push_back({inference.model->values[value].name, array});
    return arrays;
  }

  std::string bytes_ = test::file_contents(test::source_path("tests/data/diff/values.zip"));
  test::ScratchFolder folder_;
};

TEST_F(ValuesTest, ConversionsAreTheSameAndMistakesAreFoundWithTheirCause) {
  std::istringstream lines(member("pairs.txt"));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    SCOPED_TRACE(line);
    const std::vector<std::string_view> fields = split(line, '\t');
    const Inference a = open(fields[0]);
    const Inference b = open(fields[1]);
    const Comparison comparison = compare(a, b, Options());
    EXPECT_EQ(comparison.basis, Basis::kValues);
    ASSERT_EQ(comparison.same(), fields[2] == "same") << comparison.summary;
    if (comparison.same()) continue;
    const Row& row = comparison.rows[*comparison.first_divergence];
    const auto name = [](const Inference& own, LayerId id) { return id == kNoLayer ? "" : own.model->layers[id].name; };
    const std::string names = name(a, row.a) + " " + name(b, row.b);
    EXPECT_TRUE(std::regex_search(names, std::regex(std::string(fields[2])))) << names;
    EXPECT_SAYS(comparison.summary, fields[3]);
  }
  EXPECT_GT(count, 20);
}

TEST_F(ValuesTest, TheOrderOfTheModelsAndTheMemoryAllowedChangeNoVerdict) {
  const Inference original = open("dense.onnx");
  EXPECT_TRUE(compare(open("dense_qdq.onnx"), original, {.most_kept_bytes = 0}).same());
  const Comparison comparison = compare(open("dense_swap_qdq.onnx"), original, {.most_kept_bytes = 0});
  EXPECT_SAYS(comparison.summary, "height and width");
  EXPECT_EQ(ranges::count_if(comparison.rows, is_finding, &Row::verdict), 1);
}

TEST_F(ValuesTest, ASecondMistakeShowsAndEachCanBeAccepted) {
  const Inference a = open("dense_bgr.onnx");
  const Inference b = open("dense_reshaped.onnx");
  EXPECT_TRUE(compare(a, b, {.ignore_weights = true}).same());
  EXPECT_SAYS(compare(a, b, Options()).summary, "/stem/Conv");
  EXPECT_SAYS(compare(a, b, {.accepted = {"/stem/Conv"}}).summary, "/head/Gemm");
  EXPECT_SAYS(compare(a, b, {.accepted = {"/stem/Conv", "/head/Gemm"}}).summary, "2 findings are accepted");
  EXPECT_SAYS(test::error_of([&] { compare(a, b, {.accepted = {"stem"}}); }), "a layer 'stem'");
}

TEST_F(ValuesTest, ARowGivesItsFeatureMapsAndKernelsInOneOrderOfAxes) {
  const Comparison comparison = compare(open("speech.onnx"), open("speech_port.keras"), Options());
  const auto row =
      static_cast<size_t>(ranges::find_if(comparison.rows, [](const Row& each) { return each.measured.has_value(); }) -
                          comparison.rows.begin());
  const std::optional<ArrayPair> maps = feature_maps(comparison, row);
  const std::optional<ArrayPair> weights = kernels(comparison, row);
  ASSERT_TRUE(maps && weights);
  EXPECT_EQ(maps->arrays[1].sizes(), (Integers{1, 8, 11}));
  EXPECT_EQ(test::mismatch(maps->arrays[1], maps->arrays[0], 1e-5), "");
  EXPECT_EQ(weights->arrays[1].sizes(), (Integers{8, 4, 5}));
  EXPECT_EQ(test::mismatch(weights->arrays[1], weights->arrays[0], 0), "");
}

TEST_F(ValuesTest, AnInputThatProvesNothingLeavesTheWeightsToTell) {
  Options options;
  options.feeds["x"] = Array::filled(ElementType::kFloat32, {1, 3, 12, 12}, std::nan(""));
  const Inference original = open("dense.onnx");
  EXPECT_SAYS(compare(original, original, options).summary, "stored weights alone");
  EXPECT_SAYS(compare(original, open("dense_bgr.onnx"), options).summary, "their weights are");
}

TEST_F(ValuesTest, CanBeCancelled) {
  std::stop_source source;
  const Inference model = open("dense.onnx");
  const Options options{.stop = source.get_token(), .progress = [&](size_t, size_t) { source.request_stop(); }};
  EXPECT_THROW(compare(model, model, options), Cancelled);
}

TEST_F(ValuesTest, ADumpMayHaveOtherNamesLayoutsAndTypes) {
  const Inference model = open("dense.onnx");
  std::vector<NamedArray> dump = dump_of(model);
  for (NamedArray& each : dump) {
    each.name = replace_all(replace_all(each.name, "_output_0", ""), "/", "_") + ".raw";
    if (each.array.rank() == 4) each.array = transposed(each.array, {0, 2, 3, 1});
    const Integers sizes = each.array.sizes();
    each.array = each.array.reshaped({sizes.begin() + 1, sizes.end()}).cast(ElementType::kFloat16);
  }
  dump.push_back({"scratch", Array::scalar(ElementType::kFloat32, 1)});
  const DumpComparison comparison = compare_with_dump(model.model, {}, dump, {});
  EXPECT_TRUE(comparison.same()) << comparison.summary;
  EXPECT_EQ(comparison.rows.size(), dump.size() - 2);
  EXPECT_EQ(comparison.unmatched, std::vector<std::string>{"scratch"});
}

TEST_F(ValuesTest, ADumpIsBlamedOnlyWhereItLeavesTheModel) {
  const Inference model = open("dense.onnx");
  for (const bool is_quantized : {false, true}) {
    std::vector<NamedArray> dump = dump_of(open("dense_reset.onnx"));
    for (NamedArray& each : dump) {
      if (!is_quantized || each.name == "x") continue;
      const std::vector<double> reals = each.array.reals();
      const double step = std::max(-std::ranges::min(reals), std::ranges::max(reals)) / 127;
      const Quantization steps{.scales = Array::scalar(ElementType::kFloat32, step)};
      each.array = quantized(each.array, steps, ElementType::kInt8, Ties::kToEven);
    }
    const DumpComparison comparison = compare_with_dump(model.model, {}, dump, {});
    EXPECT_SAYS(comparison.summary, "at /again/Conv");
    if (!is_quantized) {
      EXPECT_EQ(ranges::count(comparison.rows, Verdict::kDiffers, &DumpRow::verdict), 1);
    }
    std::erase_if(dump, [](const NamedArray& each) { return each.name == "x"; });
    EXPECT_SAYS(test::error_of([&] { compare_with_dump(model.model, {}, dump, {}); }), "--feed x=FILE");
  }
}

// Convolutions whose weights come from these seeds, with a layer that cannot be run after the first if asked.
Inference convolutions(const std::vector<int>& seeds, bool has_opaque_layer = false) {
  Net net("onnx");
  ValueId last = net.image(4, 6, 7);
  for (size_t i = 0; i < seeds.size(); ++i) {
    std::vector<double> numbers(144);
    for (size_t k = 0; k < numbers.size(); ++k) numbers[k] = std::sin(static_cast<double>(seeds[i] * k * k)) / 4;
    const Convolution convolution{.window = {.padding = Padding::kSameUpper}};
    net.add(fmt::format("conv{}", i), convolution, {last, net.numbers({4, 4, 3, 3}, numbers)});
    last = net.add(fmt::format("tanh{}", i), Map{Unary::kTanh});
    if (has_opaque_layer && i == 0) last = net.add("opaque", Operation(Map{Unary::kSoftsign}).shape_only());
  }
  return infer(net.finish());
}

TEST(ValuesOfNetsTest, UnrelatedWeightsAreOneFinding) {
  const Comparison comparison = compare(convolutions({1, 2, 3}), convolutions({4, 5, 6}), Options());
  EXPECT_TRUE(comparison.weights_unrelated);
  EXPECT_SAYS(comparison.summary, "all weights are unrelated");
  EXPECT_EQ(ranges::count_if(comparison.rows, is_finding, &Row::verdict), 1);
}

TEST(ValuesOfNetsTest, GoesOnAfterALayerThatCannotBeRun) {
  const Inference original = convolutions({1, 2, 3}, true);
  const Comparison same = compare(original, original, Options());
  EXPECT_SAYS(same.summary, "1 pair went by structure");
  EXPECT_SAYS(join(same.notes, " "), "opaque (Map) cannot be run");
  EXPECT_SAYS(compare(original, convolutions({1, 5, 3}, true), Options()).summary, "conv1 (Convolution) differ");
  EXPECT_SAYS(compare(original, convolutions({1, 2, 6}, true), Options()).summary, "conv2 (Convolution) differ by");
}

TEST(ValuesOfNetsTest, AClipThatTheInputDoesNotReachIsStillFound) {
  const auto clipped = [](bool clips) {
    Net net("onnx");
    net.image(4, 6, 7);
    net.add("square", Map{Unary::kSquare});
    if (clips) net.add("clip", Map{Unary::kClip, -100, 100});
    net.add("root", Map{Unary::kSqrt});
    return infer(net.finish());
  };
  EXPECT_FALSE(compare(clipped(true), clipped(false), Options()).same());
}

}  // namespace
}  // namespace shapescope::diff
