// Holds every archive in tests/data/pytorch to PyTorch. Each has NAME.pt2, the shapes and failures at several sizes in
// NAME.json, and values in NAME.npz.
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "core/formats/aten/tables.h"
#include "core/formats/read_model.h"
#include "core/run/array_files.h"
#include "core/run/inputs.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"
#include "tests/support/values.h"

namespace shapescope::pytorch {
namespace {

struct Fixture {
  std::string name;
  std::shared_ptr<const Model> model;
  nlohmann::json runs;
  std::string values;
};

const std::vector<Fixture>& all_fixtures() {
  static const std::vector<Fixture> kFixtures = [] {
    std::vector<Fixture> fixtures;
    for (const auto& file : std::filesystem::directory_iterator(test::source_path("tests/data/pytorch"))) {
      if (file.path().extension() != ".zip") continue;
      const std::string bytes = test::file_contents(file.path().string());
      const ZipArchive archive(bytes);
      for (const std::string& member : archive.members()) {
        if (!member.ends_with(".pt2")) continue;
        const std::string name = member.substr(0, member.rfind('.'));
        fixtures.push_back({name, read_model_bytes(archive.read(member, SIZE_MAX), {.keep_settings = true}),
                            nlohmann::json::parse(archive.read(name + ".json", SIZE_MAX)),
                            archive.read(name + ".npz", SIZE_MAX)});
      }
    }
    return fixtures;
  }();
  return kFixtures;
}

Bindings sizes_of_run(const Model& model, const nlohmann::json& run) {
  Bindings bindings{.ignore_declared = true};
  for (const ValueId input : model.main().inputs) {
    const std::string& name = model.values[input].name;
    ShapeSpec& spec = bindings.inputs[name];
    for (const nlohmann::json& size : run["tensors"][name]) spec.push_back(DimSpec::fixed(size.get<int64_t>()));
  }
  return bindings;
}

// A size that depends on the data agrees with any number in its range.
void expect_shapes(const Inference& inference, const nlohmann::json& run, const std::string& label) {
  const Bindings sizes = sizes_of_run(*inference.model, run);
  const auto value_of = [&](const std::string& name) -> std::optional<int64_t> {
    const auto symbol = ranges::find(inference.symbols, name, &InputSymbol::name);
    if (symbol == inference.symbols.end()) return std::nullopt;
    return sizes.inputs.at(inference.model->values[symbol->axes[0].value].name)[symbol->axes[0].axis].range->least;
  };
  const auto agrees = [&](const Dim& size, int64_t seen) {
    const bool follows_data = size.is_known() && !follows_from_inputs(size);
    return follows_data ? range_of(size).contains(seen) : evaluate(size, value_of) == seen;
  };
  for (const auto& [name, listed] : run["tensors"].items()) {
    const ValueId value = inference.model->find_value(name);
    ASSERT_NE(value, kNoValue) << label << " " << name;
    const Tensor& tensor = inference.tensor(value);
    EXPECT_TRUE(tensor.shape && ranges::equal(*tensor.shape, listed.get<Integers>(), agrees))
        << label << ": " << name << " is " << shape_text(tensor) << ", not " << listed << ", with " << as_flags(sizes);
  }
}

TEST(PytorchFixturesTest, ShapesAndFailuresAgreeWithPytorch) {
  ASSERT_GT(all_fixtures().size(), 10U);
  for (const auto& [name, model, runs, values] : all_fixtures()) {
    for (const nlohmann::json& run : runs) {
      const Inference inference = infer(model, sizes_of_run(*model, run));
      std::set<std::string> unexplained = run["fails"];
      for (const Diagnostic& said : inference.diagnostics) {
        if (said.severity != Severity::kError) continue;
        EXPECT_EQ(unexplained.erase(model->layers[said.layer].name), 1U)
            << name << ": " << model->layers[said.layer].name << ": " << said.message;
      }
      for (const std::string& layer : unexplained)
        ADD_FAILURE() << name << ": " << layer << " must fail with " << as_flags(inference.bindings);
      expect_shapes(inference, run, name);
    }
  }
}

TEST(PytorchFixturesTest, FormulasHoldAtEverySizeThatWorks) {
  for (const auto& [name, model, runs, values] : all_fixtures()) {
    const Inference inference = infer(model, {.ignore_declared = true});
    for (const nlohmann::json& run : runs) {
      if (run["fails"].empty()) expect_shapes(inference, run, name + " with symbols");
    }
  }
}

TEST(PytorchFixturesTest, WarnsJustWhereTheExportRefusesToRun) {
  int refusals = 0;
  for (const auto& [name, model, runs, values] : all_fixtures()) {
    for (const nlohmann::json& run : runs) {
      if (!run.contains("refused")) continue;
      const Inference inference = infer(model, sizes_of_run(*model, run));
      refusals += run["refused"].get<bool>() ? 1 : 0;
      EXPECT_EQ(!test::first_warning(inference).empty(), run["refused"].get<bool>())
          << name << " " << as_flags(inference.bindings) << ": " << test::first_warning(inference);
    }
  }
  EXPECT_GT(refusals, 10);
}

TEST(PytorchFixturesTest, ValuesAgreeWithPytorch) {
  for (const auto& [name, model, runs, values] : all_fixtures()) {
    RunRequest request{.options = {.threads = 1}};
    ValueArrays expected;
    for (const auto& [tensor, array] : read_npz(values)) {
      const ValueId value = model->find_value(tensor);
      ASSERT_NE(value, kNoValue) << name << " " << tensor;
      const bool is_input = model->values[value].producer == kNoLayer;
      (is_input ? request.inputs : expected)[value] = is_input ? fed_input(*model, value, array) : array;
    }
    EXPECT_FALSE(expected.empty()) << name;
    for (const auto& [value, array] : expected) {
      request.wanted = {value};
      Array result;
      const std::string error = test::error_of([&] { result = run(model, request).begin()->second; });
      EXPECT_EQ(error.empty() ? test::mismatch(result, array, 2e-5) : error, "")
          << name << " " << model->values[value].name;
    }
  }
}

// The recorder names each layer after its operator.
TEST(PytorchFixturesTest, EveryRowOfTheNetworkLayersHasAFixture) {
  std::set<std::string> used;
  for (const Fixture& fixture : all_fixtures()) {
    for (const Layer& layer : fixture.model->layers) used.insert(replace_all(layer.op, ".", "::"));
  }
  for (const aten::CallTable table : aten::layer_tables()) {
    for (const aten::CallRow& row : table) {
      EXPECT_TRUE(ranges::any_of(split(row.names, ' '), [&](std::string_view name) {
        return used.contains(std::string(name));
      })) << row.names;
    }
  }
}

}  // namespace
}  // namespace shapescope::pytorch
