// The models and their values are those of tests/oracles/keras_values.py.
#include "tests/support/values.h"

#include <filesystem>
#include <set>

#include "core/formats/keras/keras.h"
#include "core/run/runner.h"
#include "core/support/zip.h"
#include "core/tensor/weight.h"
#include "tests/core/formats/keras/keras_testing.h"

namespace shapescope::test {
namespace {

std::string value_model(const std::string& name) {
  static const std::string all = file_contents(keras_fixture("values.zip"));
  return ZipArchive(all).read(name, SIZE_MAX);
}

std::string failure_of_weight(const std::shared_ptr<const Model>& model, std::string_view name) {
  return error_of([&] { read_constant(model->values.at(model->find_value(name))); });
}

// The same length keeps an HDF5 file sound.
std::shared_ptr<const Model> small_model_with(std::string_view was, std::string_view now) {
  return read_model_bytes(replace_all(file_contents(keras_fixture("keras2_small.h5")), was, now));
}

// For the rows that no saved model reaches: most of these functions are now saved as others, or not at all.
std::vector<std::pair<std::string, std::string>> written_models_and_shapes() {
  const auto called = [](std::string_view kind, std::string_view config, std::string_view module) {
    const std::string entry = layer_entry(kind, "y", config, R"([["x", 0, 0, {"b": [1.0, 2.0]}]])");
    return functional_json("[null, 4, 3, 2]", fmt::format(R"({{"module": "{}", {})", module, entry.substr(1)));
  };
  std::vector<std::pair<std::string, std::string>> models{
      {called("TextVectorization", R"("output_sequence_length": 5)", "keras.layers"), "N×5"},
      {called("TFOpLambda", R"("function": "linalg.matvec")", "keras"), "N×4×3"},
      {called("ViewAsComplex", "", "keras.src.ops.math"), "N×4×3"},
      {called("Cond", "", "keras.src.ops.core"), shape_text(Tensor{})},
  };
  for (const auto& [function, shape] : {std::pair("rfft2d", "N×4×2×2"), {"irfft2d", "N×4×2×2"}}) {
    const std::string entry = layer_entry("TFOpLambda", "y", fmt::format(R"("function": "signal.{}")", function),
                                          R"([["x", 0, 0, {"fft_length": [2, 2]}]])");
    models.emplace_back(functional_json("[null, 4, 3, 2]", entry), shape);
  }
  for (const char* kind : {"ElasticTransform", "PerspectiveTransform"})
    models.emplace_back(called(kind, "", "keras.src.ops.image"), "N×4×3×2");
  for (const char* what : {"brightness", "contrast", "hue", "saturation"})
    models.emplace_back(called("TFOpLambda", fmt::format(R"("function": "image.random_{}")", what), "keras"),
                        "N×4×3×2");
  return models;
}

TEST(KerasValues, AreThoseThatKerasGave) { EXPECT_EQ(run_all_in(keras_fixture("values.zip")), ""); }

TEST(KerasValues, WhatIsNotKnownIsRefused) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"Lambda", R"("output_shape": [4])", "2.15.0"},
      {"MyLayer", "", "2.15.0"},
      {"Activation", R"("activation": "square")", "2.15.0"},
      {"Activation", R"("activation": {"class_name": "function", "config": "gelu"})", "3.3.0"},
      {"Dense", R"("units": 2, "dtype": "int8_from_float32")", "3.3.0"},
      {"TernaryDense", R"("units": 2)", "3.3.0"},
      {"BatchNormalization", R"("mode": 2)", "1.2.2"},
      {"ParametricSoftplus", R"("beta_init": 5)", "1.2.2"},
  };
  for (const auto& [kind, config, version] : cases) {
    const auto model = read_model_bytes(sequential_json("[null, 4]", layer_entry(kind, "y", config), version),
                                        {.keep_settings = true});
    EXPECT_NE(obstacle_in(*model, model->find_layer("y")), "") << kind << config;
  }
}

TEST(KerasWeights, AFileWithoutThemHasTheSameOperands) {
  for (const auto& [file, located] : {std::pair("keras3_small.json", false), {"keras3_small.h5", true}}) {
    const auto model = read_model(keras_fixture(file));
    const Value& kernel = model->values[model->layers[model->find_layer("conv")].main_step().inputs.at(1)];
    EXPECT_EQ(kernel.name, "conv/kernel");
    EXPECT_EQ(shape_text(*kernel.constant), "3×3×1×2");
    EXPECT_EQ(kernel.weight != nullptr, located) << file;
  }
}

TEST(KerasWeights, ThoseThatDoNotFitAreUnreadableAndSayWhy) {
  const auto wider = small_model_with(R"("units": 3)", R"("units": 4)");
  EXPECT_TRUE(contains(failure_of_weight(wider, "scores/kernel"), "is stored as 72×3"));
  EXPECT_EQ(failure_of_weight(wider, "conv/kernel"), "");
  EXPECT_EQ(shape_named(infer(wider), "scores"), "N×4");
  const auto fewer = small_model_with(R"("use_bias": true)", R"("use_bias":false)");
  EXPECT_TRUE(contains(failure_of_weight(fewer, "conv/kernel"), "lists 2 weights"));
  const auto renamed = small_model_with(R"("conv")", R"("vnoc")");
  EXPECT_TRUE(contains(failure_of_weight(renamed, "vnoc/bias"), "has weights, but not"));
}

TEST(KerasWeights, ADamagedStoreLeavesTheShapes) {
  const std::string bytes = replace_all(value_model("keras3_norms.keras"), "\x89HDF", "junk");
  const auto model = read_model_bytes(bytes);
  EXPECT_EQ(messages_of(infer(model)), "");
  EXPECT_TRUE(contains(failure_of_weight(model, "batch_normalization/gamma"), "damaged"));
}

TEST(KerasWeights, AShardThatIsMissingOrCutShortIsNamed) {
  const std::string bytes = value_model("keras2_browser.zip");
  const ZipArchive archive(bytes);
  const ScratchFolder folder;
  const std::string path = folder.write("model.json", archive.read("model.json", SIZE_MAX));
  const auto failure = [&] { return failure_of_weight(read_model(path), "dense/kernel"); };
  EXPECT_TRUE(contains(failure(), "no values"));
  folder.write("shard0.bin", "short");
  EXPECT_TRUE(contains(failure(), ".bin is missing"));
  for (const std::string& member : archive.members()) folder.write(member, archive.read(member, SIZE_MAX));
  EXPECT_EQ(failure(), "");
  folder.write("shard0.bin", "short");
  EXPECT_TRUE(contains(failure(), "but the manifest lists"));
}

TEST(KerasWeights, AFileOfThemAloneHasTheModelsValues) {
  const auto whole = read_model(keras_fixture("keras3_small.h5"));
  const auto alone = read_model(keras_fixture("keras3_small.weights.h5"));
  EXPECT_EQ(mismatch(read_constant(alone->values[alone->layers.at(0).inputs.at(0)]),
                     read_constant(whole->values[whole->find_value("conv/kernel")]), 0),
            "");
}

TEST(KerasWeights, KeepTheirNamesAndOrderOfAxesAfterAnEdit) {
  const auto model = read_model(keras_fixture("keras3_small.h5"));
  const LayerId layer = model->find_layer("conv");
  std::string listed;
  for (const WeightInfo& weight :
       weights_of(infer(model, {}, {{.layer = layer, .parameter = "out_channels", .value = "7"}}), layer))
    listed += fmt::format("{} {}; ", weight.name, weight.shape);
  EXPECT_EQ(listed, "kernel 3×3×1×7; bias 7; ");
}

TEST(KerasTables, EveryRowHasAFixture) {
  std::set<std::string_view> unused;
  for (const std::string_view row : keras::all_rows()) unused.insert(row);
  ASSERT_GT(unused.size(), 400);
  const auto read = [&](const std::string& bytes) {
    for (const std::string_view row : keras::rows_used_by(bytes)) unused.erase(row);
  };
  for (const auto& file : std::filesystem::directory_iterator(keras_fixture(""))) {
    const std::string bytes = file_contents(file.path().string());
    if (file.path().extension() == ".keras") read(bytes);
    for (const std::string_view line : split(file.path().extension() == ".runs" ? std::string_view(bytes) : "", '\n')) {
      if (line.starts_with("model ")) read(std::string(line.substr(line.find('{'))));
    }
  }
  const std::string all = file_contents(keras_fixture("values.zip"));
  for (const std::string& member : ZipArchive(all).members()) {
    if (member.ends_with(".keras")) read(value_model(member));
  }
  for (const auto& [json, shape] : written_models_and_shapes()) {
    read(json);
    EXPECT_EQ(shape_named(infer_json(json), "y"), shape) << json;
  }
  for (const std::string_view row : unused) ADD_FAILURE() << "no fixture reaches the row " << row;
}

}  // namespace
}  // namespace shapescope::test
