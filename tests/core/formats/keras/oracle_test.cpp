#include <algorithm>
#include <filesystem>
#include <sstream>

#include "core/analysis/cost.h"
#include "core/support/ranges.h"
#include "tests/core/formats/keras/keras_testing.h"
#include "tests/core/formats/observed.h"

namespace shapescope::test {
namespace {

// The oracle writes "float32 [2,5]".
bool agrees(const Tensor& tensor, std::string_view observed) {
  const size_t bracket = observed.find('[');
  return observed.substr(0, bracket - 1) == name_of(tensor.type) &&
         has_observed_shape(tensor, observed.substr(bracket + 1, observed.size() - bracket - 2));
}

// Each model that has a report.
std::vector<std::string> observed_models() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(keras_fixture(""))) {
    if (file.path().extension() == ".txt") names.push_back(file.path().stem().string());
  }
  ranges::sort(names);
  return names;
}

// Without the warning that every Lambda gets.
std::string findings_of(Inference inference) {
  std::erase_if(inference.diagnostics, [&](const Diagnostic& said) {
    return said.severity == Severity::kWarning && said.layer != kNoLayer &&
           inference.model->layers[said.layer].op == "Lambda";
  });
  return messages_of(inference);
}

struct KerasRun {
  Bindings bindings{.ignore_declared = true};
  std::vector<std::string> outputs;
};

class KerasOracle : public testing::TestWithParam<std::string> {};

TEST_P(KerasOracle, GivesTheShapesTypesAndParametersThatKerasGave) {
  const auto model = read_model(keras_fixture(GetParam() + ".keras"));
  std::string parameters;
  std::vector<KerasRun> runs;
  std::istringstream lines(file_contents(keras_fixture(GetParam() + ".txt")));
  for (std::string word, rest; lines >> word && std::getline(lines, rest);) {
    if (word == "parameters") parameters = rest.substr(1);
    if (word == "weights") {
      EXPECT_EQ(weight_shapes_of(infer(model)), sorted_words(rest));
    }
    if (word == "run") runs.emplace_back();
    if (word == "input") bind_input(runs.back().bindings, *model, rest.substr(1));
    if (word == "output") runs.back().outputs.push_back(rest.substr(1));
  }
  ASSERT_EQ(runs.size(), 2);

  for (const KerasRun& run : runs) {
    const Inference inference = infer(model, run.bindings);
    EXPECT_EQ(findings_of(inference), "");
    EXPECT_EQ(to_string(costs_of(inference).total.parameters), parameters);
    ASSERT_EQ(model->main().outputs.size(), run.outputs.size());
    for (size_t i = 0; i < run.outputs.size(); ++i) {
      const ValueId output = model->main().outputs[i];
      const Tensor& tensor = inference.tensor(output);
      EXPECT_TRUE(agrees(tensor, run.outputs[i])) << model->values[output].name << " is " << name_of(tensor.type) << " "
                                                  << shape_text(tensor) << ", not " << run.outputs[i];
    }
  }
  EXPECT_EQ(findings_of(infer(model)), "") << "with the sizes left open";
}

INSTANTIATE_TEST_SUITE_P(Models, KerasOracle, testing::ValuesIn(observed_models()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace shapescope::test
