#include <sstream>

#include "core/analysis/cost.h"
#include "tests/core/formats/keras/keras_testing.h"

namespace shapescope::test {
namespace {

// As the oracle writes it: "float32 [2,5]".
std::string as_oracle_text(const Tensor& tensor) {
  if (!tensor.shape) return "unknown";
  std::string sizes;
  for (const Dim& size : *tensor.shape) sizes += (sizes.empty() ? "" : ",") + to_string(size);
  return fmt::format("{} [{}]", name_of(tensor.type), sizes);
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
    if (word == "run") runs.emplace_back();
    if (word == "input") bind_input(runs.back().bindings, *model, rest.substr(1));
    if (word == "output") runs.back().outputs.push_back(rest.substr(1));
  }
  ASSERT_EQ(runs.size(), 2);

  for (const KerasRun& run : runs) {
    const Inference inference = infer(model, run.bindings);
    EXPECT_EQ(messages_of(inference), "");
    EXPECT_EQ(to_string(costs_of(inference).total.parameters), parameters);
    ASSERT_EQ(model->main().outputs.size(), run.outputs.size());
    for (size_t i = 0; i < run.outputs.size(); ++i) {
      const ValueId output = model->main().outputs[i];
      EXPECT_EQ(as_oracle_text(inference.tensor(output)), run.outputs[i]) << model->values[output].name;
    }
  }
  EXPECT_EQ(messages_of(infer(model)), "") << "with the sizes left open";
}

INSTANTIATE_TEST_SUITE_P(Models, KerasOracle,
                         testing::Values("keras3_windows", "keras3_basics", "keras3_sequences", "keras3_preprocessing",
                                         "keras3_nesting", "keras3_only", "keras3_operators", "keras2_windows",
                                         "keras2_basics", "keras2_sequences", "keras2_preprocessing", "keras2_nesting",
                                         "keras2_only", "keras2_tensorflow_operators"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace shapescope::test
