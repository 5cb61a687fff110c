#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/formats/read_model.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using test::contains;
using test::error_of;
using test::file_contents;
using test::shape_named;

std::string onnx_fixture(const std::string& name) { return test::source_path("tests/data/onnx/" + name); }

Inference infer_fixture(const std::string& name, const std::string& input = "") {
  const auto model = read_model(onnx_fixture(name));
  Bindings bindings;
  if (!input.empty()) bind_input(bindings, *model, input);
  return infer(model, bindings);
}

TEST(Onnx, SamplesHaveTheRuntimesShapes) {
  const auto samples = nlohmann::json::parse(file_contents(onnx_fixture("samples.json")));
  ASSERT_EQ(samples.size(), 6U);
  for (const auto& [name, run] : samples.items()) {
    const Inference inference = test::infer_sample(name, {to_string(run["input"].get<Integers>())});
    for (const auto& [tensor, sizes] : run["tensors"].items()) {
      EXPECT_EQ(shape_named(inference, tensor), to_string(shape_from(sizes.get<Integers>()))) << name << " " << tensor;
    }
  }
}

void expect_no_contradiction(const Inference& inference, const nlohmann::json& run) {
  EXPECT_EQ(test::first_error(inference), "");
  const auto value_of = [&](const std::string& symbol) -> std::optional<int64_t> {
    const size_t axis = std::string_view("NCHW").find(symbol);
    return axis == std::string_view::npos ? std::nullopt : std::optional(run["input"][axis].get<int64_t>());
  };
  for (const auto& [name, sizes] : run["tensors"].items()) {
    const std::optional<Shape>& shape = inference.tensor(inference.model->find_value(name)).shape;
    if (!shape) continue;
    ASSERT_EQ(shape->size(), sizes.size()) << name;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const auto truth = sizes[axis].get<int64_t>();
      EXPECT_EQ(evaluate((*shape)[axis], value_of).value_or(truth), truth) << name << " is " << to_string(*shape);
    }
  }
}

TEST(Onnx, RandomGraphsNeverContradictTheRuntime) {
  const auto graphs = nlohmann::json::parse(file_contents(onnx_fixture("random.json")));
  ASSERT_GT(graphs.size(), 10U);
  for (const auto& [seed, runs] : graphs.items()) {
    SCOPED_TRACE("seed " + seed);
    for (const auto& run : runs) {
      const Inference numeric = infer_fixture("random/" + seed + ".onnx", to_string(run["input"].get<Integers>()));
      if (contains(test::first_error(numeric), "Pool: the window spans")) continue;
      expect_no_contradiction(numeric, run);
      const auto is_lenient = [](const Diagnostic& warning) { return contains(warning.message, "for an empty one"); };
      if (std::ranges::none_of(numeric.diagnostics, is_lenient)) expect_no_contradiction(infer(numeric.model), run);
    }
  }
}

TEST(Onnx, FollowsTheRuntimeAndWarnsWhereTheSpecificationDiffers) {
  const Inference inference = infer_fixture("disagreements.onnx");
  ASSERT_EQ(inference.diagnostics.size(), 3U);
  EXPECT_TRUE(contains(inference.diagnostics[0].message, "6 in the runtime, but 7"));
  EXPECT_TRUE(contains(inference.diagnostics[1].message, "7 in the runtime, which multiplies in float32, but 6"));
  EXPECT_TRUE(contains(inference.diagnostics[2].message, "11 in the runtime, but 0"));
}

TEST(Onnx, AnUnknownOperatorIsAWarningAndOpenSizesGetNames) {
  const Inference inference = infer_fixture("odd_names.onnx");
  EXPECT_FALSE(inference.has_error());
  EXPECT_TRUE(contains(test::first_warning(inference), "Mystery: no rule is known"));
  EXPECT_EQ(shape_named(inference, "in=put"), "batch_size×d1");
}

TEST(Onnx, AFunctionsErrorsBelongToItsCaller) {
  EXPECT_EQ(shape_named(infer_fixture("function.onnx"), "call:0"), "2×(K + 3)");
  const Inference broken = infer_fixture("function.onnx", "y=5,1");
  EXPECT_EQ(broken.diagnostics.back().layer, broken.model->find_layer("call"));
  EXPECT_TRUE(contains(test::first_error(broken), "In call/join, Concat joins 2 and 5"));
  EXPECT_TRUE(contains(error_of([] { infer_fixture("recursive_function.onnx"); }), "nested deeper than the limit"));
}

TEST(Onnx, ReadsSmallExternalTensorsButOnlyInsideItsFolder) {
  const test::ScratchFolder folder;
  const int64_t target[] = {3, 4};
  const std::string_view bytes(reinterpret_cast<const char*>(target), sizeof target);
  std::filesystem::create_directory(folder.path("modèle"));
  const auto shape_from_copy = [&](const std::string& name) {
    return shape_named(infer(read_model(folder.write("modèle/wrong.extension", file_contents(onnx_fixture(name))))),
                       "reshape:0");
  };
  EXPECT_EQ(shape_from_copy("external.onnx"), "n1×n2");
  folder.write("target.bin", bytes);
  folder.write("modèle/target.bin", bytes);
  EXPECT_EQ(shape_from_copy("external.onnx"), "3×4");
  EXPECT_EQ(shape_from_copy("external_outside.onnx"), "n1×n2");
}

TEST(Onnx, EveryCutOfAFileIsRefused) {
  const std::string bytes = file_contents(test::source_path("assets/models/lenet.onnx"));
  for (size_t size = 1; size < bytes.size(); size += 7) {
    EXPECT_NE(error_of([&] { read_model_bytes(std::string_view(bytes).substr(0, size)); }), "") << size;
  }
  EXPECT_TRUE(contains(error_of([&] { read_model_bytes(std::string_view(bytes).substr(0, 500)); }), "cut short"));
}

TEST(ReadModel, NamesFilesThatHoldNoGraphAndSaysWhatToDo) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, std::string_view> files[] = {
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"},
      {"GGUF\3\0\0\0"sv, "GGUF"},
      {"\x20\0\0\0\0\0\0\0{\"weight\":{}}"sv, "safetensors"},
      {"PK\3\4..........................archive/data.pkl", "torch.onnx.export"},
      {"\x80\x02\x8a\x0a", "pickle"},
      {"plain words", "no ONNX, Core ML, DL4J, Keras or TFLite model"}};
  for (const auto& file : files)
    EXPECT_TRUE(contains(error_of([&] { read_model_bytes(file.first); }), file.second)) << file.second;
  for (const auto& [name, words] :
       {std::pair("saved_model.pb", "SavedModel"), std::pair("coremldata.bin", ".mlmodelc")}) {
    const test::ScratchFolder folder;
    folder.write(name, "x");
    EXPECT_TRUE(contains(error_of([&] { read_model(folder.path()); }), words));
  }
}

}  // namespace
}  // namespace shapescope
