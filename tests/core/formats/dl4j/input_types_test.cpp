#include <gtest/gtest.h>

#include <array>

#include "core/formats/dl4j/input_type.h"
#include "tests/core/formats/dl4j/networks.h"
#include "tests/support/testing.h"

namespace shapescope::test {
namespace {

// What becomes of one input type before one family of layers.
struct Meeting {
  std::string shape;  // empty for an error
  std::string inserted;
};

struct FamilyRow {
  std::string layer;
  std::array<Meeting, 5> meetings;
};

TEST(Dl4jInputTypes, EachMeetsEachFamilyOfLayers) {
  const std::array<std::string, 5> types = {"ff:6", "rnn:6,5", "cnn:4,5,3", "cnnflat:4,5,3", "cnn3d:2,4,5,3"};
  const Meeting error;
  const std::vector<FamilyRow> rows = {
      {part("DenseLayer", R"("nout": 7)"),
       {{{"N×7"},
         {"(5*N)×7", "RnnToFeedForward"},
         {"N×7", "CnnToFeedForward"},
         {"N×7"},
         {"N×7", "Cnn3DToFeedForward"}}}},
      {part("LSTM", R"("nout": 7)"),
       {{{"N×7×1", "FeedForwardToRnn"}, {"N×7×5"}, {"N×7×1", "CnnToRnn"}, {"N×7×1", "FeedForwardToRnn"}, error}}},
      {part("ConvolutionLayer", R"("nout": 7, "kernelSize": [2, 2])"),
       {{error, error, {"N×7×3×4"}, {"N×7×3×4", "FeedForwardToCnn"}, error}}},
      {part("ZeroPaddingLayer", R"("padding": [1, 0, 0, 2])"),
       {{error, error, {"N×3×5×7"}, {"N×3×5×7", "FeedForwardToCnn"}, error}}},
      {part("Convolution3D", R"("nout": 7, "kernelSize": [2, 2, 2])"), {{error, error, error, error, {"N×7×1×3×4"}}}},
      {part("GlobalPoolingLayer"), {{error, {"N×6"}, {"N×3"}, {"N×3", "FeedForwardToCnn"}, {"N×3"}}}},
      {part("BatchNormalization"), {{{"N×6"}, {"N×6×5"}, {"N×3×4×5"}, {"N×3×4×5", "FeedForwardToCnn"}, {"N×3×2×4×5"}}}},
      {part("ActivationLayer"), {{{"N×6"}, {"N×6×5"}, {"N×3×4×5"}, {"N×60"}, {"N×3×2×4×5"}}}},
      {part("LossLayer", R"("nout": 9)"), {{{"N×6"}, {"N×6×5"}, {"N×3×4×5"}, {"N×60"}, {"N×3×2×4×5"}}}},
  };
  for (const FamilyRow& row : rows) {
    for (size_t i = 0; i < types.size(); ++i) {
      SCOPED_TRACE(types[i] + " into " + row.layer);
      const Dl4jRun run(list_network({row.layer}), {types[i]});
      const Meeting& expected = row.meetings[i];
      EXPECT_EQ(run.errors().empty() ? run.shape() : "", expected.shape) << run.errors();
      EXPECT_EQ(run.preprocessors().substr(0, run.preprocessors().find(" (inserted: ")), expected.inserted);
      EXPECT_EQ(contains(run.messages(Severity::kWarning), "was inserted"), !expected.inserted.empty());
    }
  }
}

TEST(Dl4jInputTypes, AreRecoveredFromTheFirstLayers) {
  const std::string convolution = part("ConvolutionLayer", R"("nin": 3, "nout": 4, "kernelSize": [1, 1])");
  const std::string picture = R"("inputHeight": 4, "inputWidth": 5, "numChannels": 3)";
  const auto recovered = [](const std::vector<std::string>& layers, const std::string& preprocessor = "") {
    const Dl4jRun run(list_network(layers, preprocessor.empty() ? "" : R"("0": )" + preprocessor));
    return run.note("input") + " " + run.shape("input") + run.errors();
  };
  const std::string dense = part("DenseLayer", R"("nin": 60, "nout": 2)");
  EXPECT_EQ(recovered({dense}), "FF(60) N×60");
  EXPECT_EQ(recovered({convolution}), "CNN(H, W, 3) N×3×H×W");
  EXPECT_EQ(recovered({convolution}, part("FeedForwardToCnnPreProcessor", picture)), "CNNFlat(4, 5, 3) N×60");
  EXPECT_EQ(recovered({convolution}, part("RnnToCnnPreProcessor", picture)), "RNN(60, T) N×60×T");
  EXPECT_EQ(recovered({dense}, part("CnnToFeedForwardPreProcessor", picture + R"(, "format": "NHWC")")),
            "CNN(4, 5, 3) N×4×5×3");
  EXPECT_EQ(recovered({dense}, part("RnnToFeedForwardPreProcessor")), "RNN(60, T) N×60×T");
  EXPECT_EQ(recovered({part("DropoutLayer"), part("Cropping2D", R"("cropping": [1, 1, 1, 1])"), convolution}),
            "CNN(H, W, 3) N×3×H×W");
  EXPECT_EQ(
      recovered({part("FrozenLayer", R"("layer": )" + part("LSTM", R"("nin": 6, "nout": 2, "rnnDataFormat": "NWC")"))}),
      "RNN(6, T) N×T×6");
  EXPECT_EQ(
      recovered({part("Convolution3D", R"("nin": 2, "nout": 2, "kernelSize": [1, 1, 1], "dataFormat": "NDHWC")")}),
      "CNN3D(D, H, W, 2) N×D×H×W×2");
  EXPECT_EQ(recovered({part("EmbeddingLayer", R"("nin": 99, "nout": 2)")}), "FF(1) N×1");
  EXPECT_EQ(recovered({part("EmbeddingSequenceLayer", R"("nin": 99, "nout": 2, "inputLength": 12)")}), "FF(12) N×12");
  EXPECT_EQ(recovered({part("EmbeddingSequenceLayer", R"("nin": 99, "nout": 2, "inferInputLength": true)")}),
            "FF(T) N×T");
}

TEST(Dl4jInputTypes, StayUnknownWhereNoLayerTells) {
  const Dl4jRun run(list_network({part("GlobalPoolingLayer"), part("OutputLayer", R"("nin": 4, "nout": 2)")}));
  EXPECT_EQ(run.shape("input"), "?");
  EXPECT_EQ(run.shape(), "?×2");
  EXPECT_TRUE(contains(run.messages(Severity::kWarning), "state its input type"));
}

TEST(Dl4jInputTypes, AFlatImageKeepsItsSizeThroughAnActivation) {
  const Dl4jRun run(list_network({part("ActivationLayer"), part("Upsampling2D", R"("size": 2)")}),
                    {"input=CNNFlat(4, 5, 3)"});
  EXPECT_EQ(run.note("layer0"), "CNNFlat(4, 5, 3)");
  EXPECT_EQ(run.shape(), "N×3×8×10");
}

TEST(Dl4jInputTypes, AreReadAsTheyAreWritten) {
  for (const std::string text : {"FF(7)", "RNN(6, T)", "CNN(H, W, 3)", "CNNFlat(28, 27, 1)", "CNN3D(2, 3, 4, 5)"}) {
    EXPECT_EQ(dl4j::full_text(dl4j::parse_input_type(text)), text);
  }
  EXPECT_EQ(dl4j::full_text(dl4j::parse_input_type(" CNNFLAT:28x27x1")), "CNNFlat(28, 27, 1)");
}

TEST(Dl4jInputTypes, BadStatementsAreRefused) {
  const auto refusal = [](const std::string& type) {
    return error_of([&] { Dl4jRun(vertex_network(part("MergeVertex"), 2), {type}); });
  };
  EXPECT_TRUE(contains(refusal("a=image:3"), "the kinds are"));
  EXPECT_TRUE(contains(refusal("a=cnn:28,28"), "height, width, channels"));
  EXPECT_TRUE(contains(refusal("a=ff:0"), "from 1"));
  EXPECT_TRUE(contains(refusal("a=cnnflat:H,28,1"), "not 'H'"));
  EXPECT_TRUE(contains(refusal("ff:3"), "the inputs are a, b"));
  EXPECT_TRUE(contains(refusal("c=ff:3"), "the inputs are a, b"));
}

}  // namespace
}  // namespace shapescope::test
