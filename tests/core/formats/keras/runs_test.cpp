// Small models at several sizes, against what Keras gave. tests/oracles/keras_runs.py describes the files.
#include <algorithm>
#include <sstream>

#include "core/support/text.h"
#include "tests/core/formats/keras/keras_testing.h"

namespace shapescope::test {
namespace {

// "x=2,7 #1=2,3 -> [2,4]"; # stands before an input's position.
void expect_run(const std::shared_ptr<const Model>& model, std::string_view run) {
  const size_t arrow = run.find(" ->");
  Bindings bindings{.ignore_declared = true};
  for (const std::string_view input : split(run.substr(0, arrow), ' ')) {
    const std::vector<std::string_view> parts = split(input, '=');
    const std::string name =
        input.starts_with('#') ? model->values[model->main().inputs.at(parse_integer(parts[0].substr(1)).value())].name
                               : std::string(parts[0]);
    bindings.inputs[name] = parse_shape_spec(parts[1]);
  }
  const Inference inference = infer(model, bindings);
  std::string result;
  for (const ValueId output : model->main().outputs)
    result += fmt::format(" [{}]", replace_all(shape_text(inference.tensor(output)), "×", ","));
  EXPECT_EQ(inference.has_error() ? " fails" : result, run.substr(arrow + 3)) << run << "\n" << messages_of(inference);
}

class KerasRuns : public testing::TestWithParam<const char*> {};

TEST_P(KerasRuns, GiveTheShapesFailuresAndWeightsThatKerasGave) {
  std::istringstream lines(file_contents(keras_fixture(fmt::format("{}.runs", GetParam()))));
  std::string name;
  std::shared_ptr<const Model> model;
  int runs = 0;
  for (std::string word, rest; lines >> word && std::getline(lines, rest);) {
    if (word == "model") name = rest.substr(0, rest.find('{'));
    SCOPED_TRACE(name);
    if (word == "model") model = read_model_bytes(rest.substr(name.size()));
    if (word == "weights") {
      EXPECT_EQ(weight_shapes_of(infer(model)), sorted_words(rest));
    }
    if (word == "run") expect_run(model, trimmed(rest));
    runs += word == "run" ? 1 : 0;
  }
  EXPECT_GT(runs, 50);
}

INSTANTIATE_TEST_SUITE_P(Files, KerasRuns, testing::Values("keras1", "keras2_calls", "keras3_calls"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace shapescope::test
