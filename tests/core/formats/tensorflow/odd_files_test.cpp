#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "core/formats/tensorflow/tensorflow.h"
#include "core/run/run.h"
#include "tests/core/formats/tensorflow/fixtures.h"
#include "tests/support/values.h"

namespace shapescope::tensorflow {
namespace {

constexpr std::string_view kInputNode = R"(node { name: "x" op: "Placeholder"
  attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: -1 } dim { size: 3 } } } } }
)";

std::string node_text(std::string_view name, std::string_view op, const std::vector<std::string>& inputs,
                      std::string_view more = "", std::string_view field = "node") {
  std::string text = fmt::format(R"({} {{ name: "{}" op: "{}" {})", field, name, op, more);
  for (const std::string& input : inputs) text += fmt::format(R"( input: "{}")", input);
  return text + " }\n";
}

// It takes `a`, and gives what its node `r` does.
std::string function_text(std::string_view name, const std::string& nodes) {
  return fmt::format(R"(function {{ signature {{ name: "{}" input_arg {{ name: "a" }} output_arg {{ name: "b" }} }}
    {} ret {{ key: "b" value: "r:b:0" }} }})",
                     name, nodes);
}

Inference infer_text(const std::string& nodes) { return infer(read_model_bytes(std::string(kInputNode) + nodes)); }

std::string refusal_of(const std::string& nodes) {
  return test::error_of([&] { infer_text(nodes); });
}

TEST(TensorFlowFiles, TextMayBeAsEditorsLeaveIt) {
  const std::string text = std::string(kInputNode) + node_text("y", "Relu", {"x"}, "device: \"/cpu:0\" later { a: 1 }");
  const Inference inference =
      infer(read_model_bytes("\xEF\xBB\xBF# A comment\r\n\t" + replace_all(text, "\n", "\r\n")));
  EXPECT_EQ(shape_named(inference, "y:0"), "N×3");
  EXPECT_PRED2(test::contains, refusal_of("node { name: 5 }"), "line 4");
  EXPECT_PRED2(test::contains, refusal_of("node { name: \"y\""), "damaged at line 4");
  std::string deep;
  for (int i = 0; i < 5000; ++i) deep += "later { ";
  EXPECT_PRED2(test::contains, refusal_of(deep), "recursion limit");
}

TEST(TensorFlowFiles, BrokenWiringIsNamed) {
  EXPECT_PRED2(test::contains, messages_of(infer_text(node_text("y", "Relu", {"z"}))), "no node makes its input z");
  EXPECT_PRED2(test::contains, messages_of(infer_text(node_text("y", "Relu", {"x"}) + node_text("z", "Relu", {"y:1"}))),
               "y has no output 1");
  EXPECT_PRED2(test::contains, messages_of(infer_text(node_text("y", "Switch", {"x"}))), "but needs 2");
  EXPECT_PRED2(test::contains, refusal_of(node_text("x", "Relu", {"x"})), "two nodes are called 'x'");
  EXPECT_PRED2(test::contains, refusal_of(node_text("y", "Relu", {"z"}) + node_text("z", "Relu", {"y"})), "cycle");
  EXPECT_PRED2(test::contains, refusal_of(node_text("y", "Exit", {"x"})), "lies in none");
  EXPECT_PRED2(
      test::contains,
      refusal_of(node_text("y", "PartitionedCall", {"x"}, R"(attr { key: "f" value { func { name: "g" } } })")),
      "the function 'g', which its library lacks");
}

TEST(TensorFlowFiles, AnUnknownOperatorTakesItsStoredShape) {
  const Inference inference = infer_text(
      node_text("y", "Mine", {"x"}, R"(attr { key: "_output_shapes" value { list { shape { dim { size: 7 } } } } })") +
      node_text("z", "Relu", {"y"}));
  EXPECT_EQ(shape_named(inference, "z:0"), "7");
  EXPECT_PRED2(test::contains, messages_of(inference), "no rule is known");
}

TEST(TensorFlowFiles, AnAssertionTiesSizesAndAnAxisMayBeComputed) {
  const auto model =
      read_model(test::source_path("tests/fuzz/corpus/tensorflow/computed_axis.pbtxt"), {.keep_settings = true});
  const Inference open = infer(model);
  EXPECT_EQ(shape_named(open, "joined:0"), "x_N×6");
  ASSERT_EQ(open.constraints.recorded().size(), 1U);
  EXPECT_FALSE(test::contains(to_string(open.constraints.recorded()[0].condition), "min"));
  // An input goes by its node's name too.
  EXPECT_PRED2(test::contains, messages_of(infer_with(model, {"x=2,3", "y:0=4,3"})), "assertion does not hold");

  const auto rows = [](Integers sizes, const std::vector<double>& numbers) {
    return Array::of_reals(ElementType::kFloat32, std::move(sizes), numbers);
  };
  RunRequest request;
  request.inputs[model->find_value("x:0")] = rows({2, 3}, {0, 1, 2, 6, 7, 8});
  request.inputs[model->find_value("y:0")] = rows({2, 3}, {3, 4, 5, 9, 10, 11});
  request.wanted = {model->find_value("joined:0")};
  EXPECT_EQ(test::mismatch(run(model, request).at(request.wanted[0]),
                           rows({2, 6}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}), 0),
            "");
}

TEST(TensorFlowFiles, AComplexConstantRepeatsItsLastNumber) {
  const std::string value = R"(attr { key: "value" value { tensor { dtype: DT_COMPLEX64 tensor_shape { dim { size: 3 } }
    scomplex_val: [0, 1, 3, 4] } } })";
  const auto model = read_model_bytes(node_text("z", "Const", {}, value) + node_text("y", "ComplexAbs", {"z"}),
                                      {.keep_settings = true});
  RunRequest request;
  request.wanted = {model->find_value("y:0")};
  const Array expected = Array::of_reals(ElementType::kFloat32, {3}, std::vector<double>{1, 5, 5});
  EXPECT_EQ(test::mismatch(run(model, request).at(request.wanted[0]), expected, 1e-6), "");
}

TEST(TensorFlowFiles, AnEmptyShapeIsAScalarUnlessTheGraphIsOld) {
  const std::string empty = node_text("s", "Placeholder", {}, R"(attr { key: "shape" value { shape {} } })");
  EXPECT_EQ(shape_named(infer(read_model_bytes(empty)), "s:0"), "?");
  EXPECT_EQ(shape_named(infer(read_model_bytes(empty + "versions { producer: 27 }")), "s:0"), "scalar");
  EXPECT_EQ(shape_named(infer_text(empty), "s:0"), "scalar");
}

TEST(TensorFlowFiles, FunctionsThatExpandWithoutEndAreRefused) {
  const std::string call = node_text("y", "f0", {"x"});
  EXPECT_PRED2(test::contains,
               refusal_of(call + "library {" + function_text("f0", node_text("r", "f0", {"a"}, "", "node_def")) + "}"),
               "deeper than the limit of 64");
  // Each calls the next twice, under long names.
  std::string functions;
  for (int i = 0; i < 40; ++i) {
    const std::string next = i < 39 ? fmt::format("f{}", i + 1) : "Mine";
    functions += function_text(fmt::format("f{}", i), node_text(std::string(20'000, 'q'), next, {"a"}, "", "node_def") +
                                                          node_text("r", next, {"a"}, "", "node_def"));
  }
  EXPECT_PRED2(test::contains, refusal_of(call + "library {" + functions + "}"), "expand past the limit");
}

TEST(TensorFlowFiles, NoOtherFormatIsTakenForOne) {
  int others = 0;
  for (const char* folder : {"tests/data", "assets/models"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(test::source_path(folder))) {
      if (!entry.is_regular_file() || entry.path().extension() == ".pb") continue;
      EXPECT_FALSE(recognizes(test::file_contents(entry.path().string()))) << entry.path();
      ++others;
    }
  }
  EXPECT_GT(others, 100);
}

TEST(TensorFlowFiles, DamageEndsInAModelOrAMessage) {
  const SavedFiles files;
  std::mt19937 random(1);
  int refused = 0;
  int read = 0;
  for (const char* name : {"conditionals.pb", "nested_loops.pb", "single.ckpt", "checkpoints/older.index"}) {
    const std::string whole = test::file_contents(files.path(name));
    EXPECT_NE(test::error_of([&] { read_model_bytes(whole.substr(0, whole.size() / 2 + 1)); }), "") << name;
    for (int round = 0; round < 40; ++round) {
      std::string bytes = whole;
      bytes[random() % bytes.size()] = static_cast<char>(random() % 128);
      ++(test::error_of([&] { infer(read_model_bytes(bytes)); }).empty() ? read : refused);
    }
  }
  EXPECT_GT(read, 20);
  EXPECT_GT(refused, 10);
}

}  // namespace
}  // namespace shapescope::tensorflow
