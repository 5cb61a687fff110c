// Settings that the shared operations do not carry, and small constants.
#include "core/formats/read_model.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "core/ops/reduce.h"
#include "tests/core/diff/verdict.h"

namespace shapescope::diff {
namespace {

// A layer with the setting `gain`, of which its reader's table says `words`.
Layers with_gain(const Operation& operation, const std::string& words, const std::string& value) {
  return [=](Net& net) {
    net.add("layer", operation);
    if (!value.empty()) net.state(words, "gain", value);
  };
}

TEST(SettingsTest, TheRoleOfASettingDecidesTheVerdict) {
  struct Case {
    std::string words;
    std::string a;
    std::string b;
    std::string format_b;
    std::string said;
  };
  const std::vector<Case> cases = {
      {"gain=1", "2", "2", "onnx", "same"},
      {"gain=1", "1", "", "onnx", "same"},
      {"gain=1", "1", "", "coreml", "same"},
      {"gain=1", "2", "3", "onnx", "differ in gain: 2 against 3"},
      {"gain=1", "", "3", "onnx", "differ in gain: 1 against 3"},
      {"gain", "2", "", "onnx", "differ in gain: 2 against left out"},
      {"gain=1", "2", "", "coreml", "could not be compared: gain is 2 in the first model"},
      {"gain=1", "2", "2", "coreml", "could not be compared"},
      {"gain=0...", "0, 0, 0", "", "onnx", "same"},
      {"+gain=1", "2", "3", "onnx", "differ in gain"},
      {"+gain=1", "2", "3", "coreml", "same"},
      {"~gain", "2", "3", "onnx", "same"},
      {"other", "2", "2", "onnx", "same"},
      {"other", "2", "3", "onnx", "could not be compared: gain is 2 against 3"},
      {"other", "2", "", "coreml", "could not be compared"},
      {"gain", std::string(5000, '1') + "a", std::string(5000, '1') + "b", "onnx", "differ in gain"},
  };
  // One that is a node, one that lies on a wire and one that is seen through.
  for (const Operation& operation :
       std::vector<Operation>{Map{Unary::kRelu}, Map{Unary::kAffine, 2}, Map{Unary::kDropout}}) {
    for (const Case& each : cases) {
      SCOPED_TRACE(
          fmt::format("{}: {} against {} in {}", each.words, each.a.substr(0, 9), each.b.substr(0, 9), each.format_b));
      const std::string said = verdict(
          {with_gain(operation, each.words, each.a), with_gain(operation, each.words, each.b), "onnx", each.format_b});
      EXPECT_EQ(said == "same", each.said == "same") << said;
      EXPECT_SAYS(said, each.said);
    }
  }
}

TEST(SettingsTest, ALayerThatIsMergedOrRepeatedKeepsItsSettings) {
  const auto swish = [](const std::string& gain) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.add("first", Map{Unary::kTanh});
      const ValueId gate = net.add("gate", Map{Unary::kSigmoid});
      net.state("gain=1", "gain", gain);
      net.add("product", Elementwise{Binary::kMul}, {x, gate});
    };
  };
  EXPECT_SAYS(verdict({swish("1"), swish("2"), "onnx", "onnx"}), "gate (Map) and gate (Map) differ in gain");
  const auto twice = [](const std::string& gain) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.add("first", Map{Unary::kTanh});
      const ValueId one = net.add("one", Map{Unary::kSelu});
      const ValueId two = net.add("two", Map{Unary::kSelu}, {x});
      net.state("gain=1", "gain", gain);
      net.add("both", Concat{1}, {one, two});
    };
  };
  EXPECT_NE(verdict({twice("1"), twice("2"), "onnx", "onnx"}), "same");
  EXPECT_EQ(verdict({twice("2"), twice("2"), "onnx", "onnx"}), "same");
}

Layers by_channel(const std::string& function, const std::vector<double>& values) {
  return [=](Net& net) {
    const ValueId x = net.add("copy", Map{Unary::kIdentity});
    net.add(function, Elementwise{kind_named<Binary>(function)},
            {x, net.numbers(net.channel_axis() == 1 ? Integers{4, 1, 1} : Integers{4}, values)});
  };
}

TEST(SettingsTest, ShortVectorsAreComparedByWhatTheyDoTogether) {
  const Layers standardize = chain({by_channel("sub", {1, 2, 3, 4}), by_channel("div", {2, 2, 4, 8})});
  EXPECT_EQ(verdict({standardize, standardize}), "same");
  EXPECT_EQ(verdict({standardize,
                     chain({by_channel("mul", {0.5, 0.5, 0.25, 0.125}), by_channel("add", {-0.5, -1, -0.75, -0.5})})}),
            "same");
  EXPECT_SAYS(verdict({standardize, chain({by_channel("sub", {4, 3, 2, 1}), by_channel("div", {2, 2, 4, 8})})}),
              "differ in constant added: -1, -2, -3, -4 against -4, -3, -2, -1");
  EXPECT_SAYS(verdict({standardize, chain({by_channel("div", {2, 2, 4, 8}), by_channel("sub", {1, 2, 3, 4})})}),
              "constant added");
  EXPECT_SAYS(verdict({by_channel("max", {1, 2, 3, 4}), by_channel("max", {1, 2, 3, 5})}), "differ in constant");
}

TEST(SettingsTest, BoundsThatLieCloseTogetherAreToldApart) {
  const auto against = [](const std::string& function, double bound) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.add("copy", Map{Unary::kIdentity});
      net.add("layer", Elementwise{kind_named<Binary>(function)}, {x, net.number(bound)});
    };
  };
  EXPECT_NE(verdict({against("greater", 0.5), against("greater", 0.55)}), "same");
  EXPECT_NE(verdict({against("greater", 3), against("greater_or_equal", 3)}), "same");
  EXPECT_NE(verdict({just(Map{Unary::kThresholdedRelu, 1}), just(Map{Unary::kThresholdedRelu, 1.1})}), "same");
  EXPECT_NE(verdict({just(Map{Unary::kClip, 0, 1e5}), just(Map{Unary::kClip, 0, 1e6})}), "same");
  EXPECT_EQ(verdict({just(Map{Unary::kClip, 0, 3.4e38}), just(Map{Unary::kRelu})}), "same");
}

TEST(SettingsTest, AFactorIsTakenToBeFoldedOnlyWhereItCanBe) {
  const auto scaled = [](double factor) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.add("conv", net.conv(4, padded(3, 1, 1)));
      if (factor != 0) net.add("scale", Elementwise{Binary::kMul}, {x, net.number(factor)});
    };
  };
  EXPECT_EQ(verdict({scaled(0.5), scaled(0), "onnx", "onnx"}), "same");
  EXPECT_SAYS(verdict({scaled(0.5), scaled(1), "onnx", "onnx"}), "the scaling 0.5 * x");
  const Layers product = [](Net& net) { net.add("product", MatMul{}, {net.input("4,4"), net.input("4,4")}); };
  EXPECT_NE(verdict({product, chain({product, just(Map{Unary::kAffine, 0.5})}), "onnx", "onnx", false}), "same");
}

TEST(SettingsTest, AConstantConditionIsComparedByWhatItKeeps) {
  const auto choice = [](const std::vector<double>& condition, bool data_first) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.input("3");
      const ValueId zero = net.number(0);
      net.add("where", Elementwise{Binary::kWhere},
              {net.numbers({3}, condition), data_first ? x : zero, data_first ? zero : x});
    };
  };
  EXPECT_EQ(verdict({choice({1, 0, 0}, true), choice({0, 1, 1}, false), "onnx", "onnx", false}), "same");
  EXPECT_SAYS(verdict({choice({1, 0, 0}, true), choice({1, 0, 0}, false), "onnx", "onnx", false}),
              "1, 0, 0 against 0, 1, 1");
}

TEST(SettingsTest, DataAreFollowedThroughATensorThatIsPartlyKnown) {
  const auto joined = [](const std::string& function) -> Layers {
    return [=](Net& net) {
      const ValueId length =
          net.add("length", Map{kind_named<Unary>(function)}, {net.input("1", {.type = ElementType::kInt64})});
      net.add("join", Concat{0}, {net.indices({0}), length});
    };
  };
  EXPECT_NE(verdict({joined("abs"), joined("neg"), "onnx", "onnx", false}), "same");
}

TEST(SettingsTest, ADivisionThatRoundsDownMayBeWrittenOut) {
  const Layers plain = [](Net& net) {
    const ValueId real = net.add("real", Cast{ElementType::kFloat32}, {net.input("1", {.type = ElementType::kInt64})});
    net.add("div", Elementwise{Binary::kDiv}, {real, net.number(5)});
    net.add("floor", Map{Unary::kFloor});
    net.add("whole", Cast{ElementType::kInt64});
  };
  const auto written = [](int64_t remainder) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.input("1", {.type = ElementType::kInt64});
      const auto with = [&](const std::string& function, ValueId value, int64_t number) {
        return net.add(function, Elementwise{kind_named<Binary>(function)}, {value, net.indices({number})});
      };
      const ValueId quotient = with("div", x, 5);
      const ValueId negative = with("less", x, 0);
      const ValueId inexact = net.add("not", Map{Unary::kNot}, {with("equal", with("mod", x, 5), remainder)});
      const ValueId both = net.add("and", Elementwise{Binary::kAnd}, {negative, inexact});
      net.add("where", Elementwise{Binary::kWhere}, {both, with("sub", quotient, 1), quotient});
    };
  };
  EXPECT_EQ(verdict({plain, written(0), "onnx", "coreml", false}), "same");
  EXPECT_NE(verdict({plain, written(3), "onnx", "coreml", false}), "same");
}

TEST(SettingsTest, AnOpenBatchDoesNotHideItsAxis) {
  const auto mean = [](const Integers& axes) -> Layers {
    return [=](Net& net) { net.add("mean", Reduce{ReduceFunction::kMean, axes}, {net.input("N,4")}); };
  };
  EXPECT_NE(verdict({mean({1}), mean({0, 1}), "onnx", "onnx", false}), "same");
  EXPECT_EQ(verdict({mean({1}), mean({-1}), "onnx", "onnx", false}), "same");
}

std::string verdict_on_files(const std::string& a, const std::string& b) {
  const auto opened = [](const std::string& text) { return infer(read_model_bytes(text, {.keep_settings = true})); };
  const Comparison comparison = compare(opened(a), opened(b));
  return comparison.same() ? "same" : comparison.summary;
}

std::string keras_dense(const std::string& more) {
  return R"({"class_name": "Sequential", "keras_version": "2.15.0", "config": {"layers": [{"class_name": "Dense",
             "config": {"name": "y", "batch_input_shape": [1, 4], "units": 3, "activation": "relu")" +
         more + "}}]}}";
}

std::string dl4j_dense(const std::string& of_activation, const std::string& more = "") {
  return R"({"confs": [{"layer": {"@class": "a.DenseLayer", "layerName": "y", "nin": 4, "nout": 3,
             "activationFn": {"@class": "a.ActivationReLU")" +
         of_activation + "}" + more + "}}]}";
}

TEST(SettingsTest, KerasAndDl4jFailClosed) {
  const std::string keras = keras_dense("");
  const std::string dl4j = dl4j_dense("");
  EXPECT_EQ(verdict_on_files(keras, dl4j), "same");
  EXPECT_EQ(verdict_on_files(keras, keras_dense(R"(, "use_bias": true, "trainable": false, "later": null)")), "same");
  EXPECT_SAYS(verdict_on_files(keras, keras_dense(R"(, "later": 2)")),
              "could not be compared: later is left out against 2");
  EXPECT_EQ(verdict_on_files(keras_dense(R"(, "later": 2)"), keras_dense(R"(, "later": 2.0)")), "same");
  EXPECT_EQ(verdict_on_files(dl4j, dl4j_dense(R"(, "max": null)", R"(, "hasLayerNorm": false, "l2": 0.1)")), "same");
  EXPECT_SAYS(verdict_on_files(dl4j, dl4j_dense(R"(, "max": 6.0)")), "differ in");
  EXPECT_SAYS(verdict_on_files(keras, dl4j_dense("", R"(, "later": true)")), "could not be compared: later is true");
  EXPECT_NE(verdict_on_files(keras, dl4j_dense("", R"(, "hasLayerNorm": true)")), "same");
}

}  // namespace
}  // namespace shapescope::diff
