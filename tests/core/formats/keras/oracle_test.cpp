#include <algorithm>
#include <filesystem>
#include <sstream>

#include "core/analysis/cost.h"
#include "tests/core/formats/keras/keras_testing.h"

namespace shapescope::test {
namespace {

// The oracle writes "float32 [2,5]". A size that depends on the data agrees with any number in its range.
bool agrees(const Tensor& tensor, std::string_view observed) {
  const size_t bracket = observed.find('[');
  const auto fits = [](const Dim& size, const DimSpec& seen) {
    const bool follows_data = !size.is_constant() && symbol_kind(symbols_in(size)[0]) == SymbolKind::kData;
    return follows_data ? range_of(size).contains(seen.range->least) : size.is(seen.range->least);
  };
  return observed.substr(0, bracket - 1) == name_of(tensor.type) && tensor.shape &&
         std::ranges::equal(*tensor.shape,
                            parse_shape_spec(observed.substr(bracket + 1, observed.size() - bracket - 2)), fits);
}

// Each model that has a report.
std::vector<std::string> observed_models() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(keras_fixture(""))) {
    if (file.path().extension() == ".txt") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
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
      const Tensor& tensor = inference.tensor(output);
      EXPECT_TRUE(agrees(tensor, run.outputs[i])) << model->values[output].name << " is " << name_of(tensor.type) << " "
                                                  << shape_text(tensor) << ", not " << run.outputs[i];
    }
  }
  EXPECT_EQ(messages_of(infer(model)), "") << "with the sizes left open";
}

INSTANTIATE_TEST_SUITE_P(Models, KerasOracle, testing::ValuesIn(observed_models()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace shapescope::test
