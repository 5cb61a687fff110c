// Layers that are code: what their output_shape and the stored weights tell.

#include "core/support/zip.h"
#include "tests/core/formats/keras/keras_testing.h"

namespace shapescope::test {
namespace {

const std::string kStated = layer_entry("Lambda", "code", R"("output_shape": [4, 3])");

Inference infer_at(const std::string& json, std::string_view shape) {
  return infer_json(json, {.inputs = {{"x", parse_shape_spec(shape)}}});
}

// tests/oracles/keras_calls.py made the model, which has 219 parameters.
void expect_widths_from_weights(const std::string& path) {
  SCOPED_TRACE(path);
  const Inference inference = infer(read_model(path), {.ignore_declared = true});
  EXPECT_FALSE(inference.has_error()) << messages_of(inference);
  for (const char width : {'2', '3', '4'})
    EXPECT_EQ(shape_named(inference, fmt::format("takes_{}", width)), fmt::format("?×?×?×{}", width));
  EXPECT_EQ(shape_named(inference, "takes_5"), "?×?×5");
  EXPECT_EQ(shape_named(inference, "tower/takes_6"), "?×?×?×6");
  EXPECT_EQ(costs_of(inference).total.parameters, Dim(219));
}

TEST(KerasCode, StoredWeightsTellTheWidthThatCodeGives) {
  for (const char* name : {"keras2_code.h5", "keras2_code.keras", "keras3_code.keras"})
    expect_widths_from_weights(keras_fixture(name));
  EXPECT_EQ(shape_named(infer(read_model(keras_fixture("keras1_code.h5"))), "takes_2"), "?×2×?×?");
}

TEST(KerasCode, AFolderIsReadAsItsArchiveIs) {
  const ScratchFolder folder;
  const std::string bytes = file_contents(keras_fixture("keras2_code.keras"));
  const ZipArchive archive(bytes);
  for (const std::string& member : archive.members()) folder.write(member, archive.read(member, 1 << 20));
  expect_widths_from_weights(folder.path());

  folder.write("model.weights.h5", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_TRUE(contains(messages_of(infer(read_model(folder.path()))), "model.weights.h5 is a Git LFS pointer"));
}

TEST(KerasCode, AStatedShapeHoldsOnlyForItsInput) {
  const std::string json = sequential_json("[null, 4, 6]", kStated);
  EXPECT_EQ(shape_named(infer_at(json, "2,4,6"), "code"), "2×4×3");
  EXPECT_TRUE(contains(messages_of(infer_at(json, "2,4,6")), "nothing proves"));
  for (const char* other : {"2,5,6", "2,T,6", "2,4"}) {
    EXPECT_EQ(shape_named(infer_at(json, other), "code"), "?") << other;
    EXPECT_TRUE(contains(messages_of(infer_at(json, other)), "stated for an input of N×4×6")) << other;
  }
  EXPECT_EQ(shape_named(infer_at(sequential_json("[null, null, 6]", kStated), "2,9,6"), "code"), "2×4×3");
}

TEST(KerasCode, AfterOtherCodeAStatedShapeHoldsOnlyForTheDeclaredInput) {
  const std::string json = sequential_json("[null, 4, 6]", layer_entry("Lambda", "first") + "," + kStated);
  EXPECT_EQ(shape_named(infer_at(json, "2,4,6"), "code"), "?×4×3");
  EXPECT_EQ(shape_named(infer_at(json, "2,5,6"), "code"), "?");
}

TEST(KerasCode, AStatedShapeThatTheFileContradictsIsDropped) {
  const Inference stored = infer(read_model(keras_fixture("keras2_code.h5")));
  EXPECT_EQ(shape_named(stored, "wrong"), "?");
  EXPECT_TRUE(contains(messages_of(stored), "the stored weights of after_wrong take 7, not 2"));

  const Inference built = infer_json(sequential_json(
      "[null, 4, 6]",
      kStated +
          R"(, {"class_name": "Flatten", "config": {"name": "y"}, "build_config": {"input_shape": [null, 4, 6]}})"));
  EXPECT_EQ(shape_named(built, "code"), "?×4×6");

  const Inference unworkable = infer_json(
      sequential_json("[null, 4, 6]", kStated + "," + layer_entry("Reshape", "y", R"("target_shape": [24])")));
  EXPECT_FALSE(unworkable.has_error());
  EXPECT_EQ(shape_named(unworkable, "code"), "?");
}

TEST(KerasCode, AWidthIsLearnedAcrossLayersWithoutWeights) {
  const auto after_code = [](const std::string& layers) {
    const std::string model = sequential_json("[null, 8, 8, 3]", layer_entry("Lambda", "code") + "," + layers + "," +
                                                                     layer_entry("Dense", "y", R"("units": 2)"));
    return infer_json(R"({"modelTopology": )" + model +
                      R"(, "weightsManifest": [{"weights": [{"name": "y/kernel", "shape": [5, 2]}]}]})");
  };
  const Inference pooled = after_code(layer_entry("MaxPooling2D", "pool", R"("pool_size": 2)") + "," +
                                      layer_entry("GlobalAveragePooling2D", "mean"));
  EXPECT_EQ(shape_named(pooled, "code"), "?×?×?×5");
  EXPECT_EQ(shape_named(pooled, "y"), "?×2");
  const Inference flat = after_code(layer_entry("Flatten", "flat"));
  EXPECT_EQ(shape_named(flat, "code"), "?");
  EXPECT_EQ(shape_named(flat, "flat"), "?×5");
  EXPECT_EQ(shape_named(after_code(layer_entry("Reshape", "r", R"("target_shape": [3, -1])")), "r"), "?×3×5");
}

TEST(KerasCode, Keras2sAttentionTellsWhatItWasBuiltFor) {
  const std::string json =
      functional_json("[null, 6, 8]", layer_entry("Lambda", "code", "", R"([[["x", 0, 0, {}]]])") + "," +
                                          layer_entry("MultiHeadAttention", "y",
                                                      R"("num_heads": 2, "key_dim": 3, "query_shape": [null, 6, 7])",
                                                      R"([[["code", 0, 0, {"value": ["x", 0, 0]}]]])"));
  EXPECT_EQ(shape_named(infer_json(json), "y"), "N×6×7");
  EXPECT_EQ(shape_named(infer_json(json, {.ignore_declared = true}), "code"), "N×?×7");
}

TEST(KerasCode, ACustomLayerHasTheWeightsThatTheFileLists) {
  const std::string model =
      sequential_json("[null, 4]", layer_entry("Mine", "mine") + "," + layer_entry("Dense", "y", R"("units": 2)"));
  const Inference inference = infer_json(R"({"modelTopology": )" + model + R"(, "weightsManifest": [{"weights": [
      {"name": "mine/table", "shape": [4, 9], "dtype": "float32"}, {"name": "y/kernel", "shape": [9, 2], "dtype": "float32"}]}]})");
  EXPECT_EQ(weight_shapes_of(inference), sorted_words("[4,9] [9,2] [2]"));
}

}  // namespace
}  // namespace shapescope::test
