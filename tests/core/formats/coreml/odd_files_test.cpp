// Files that coremltools would not write: damaged, incomplete or wrong.
#include <filesystem>
#include <fstream>
#include <protozero/pbf_writer.hpp>

#include "core/formats/coreml/coreml.h"
#include "tests/core/formats/coreml/fixtures.h"

namespace shapescope::test {
namespace {

std::string bytes_field(uint32_t tag, const std::string& bytes) {
  std::string field;
  protozero::pbf_writer(field).add_bytes(tag, bytes);
  return field;
}

// Not packed, unlike what coremltools writes.
std::string number_field(uint32_t tag, std::initializer_list<int64_t> numbers) {
  std::string field;
  for (const int64_t number : numbers) protozero::pbf_writer(field).add_int64(tag, number);
  return field;
}

std::string array_feature(const std::string& name, std::initializer_list<int64_t> shape) {
  return bytes_field(1, name) + bytes_field(3, bytes_field(5, number_field(1, shape)));
}

// With the inputs x, 2×8×8, and column, 2×8×1, and the output y.
std::string model_with(uint32_t body_tag, const std::string& body) {
  const std::string description = bytes_field(1, array_feature("x", {2, 8, 8})) +
                                  bytes_field(1, array_feature("column", {2, 8, 1})) +
                                  bytes_field(10, array_feature("y", {}));
  return number_field(1, {1}) + bytes_field(2, description) + bytes_field(body_tag, body);
}

std::string layer_with(const std::string& fields) {
  return bytes_field(1, bytes_field(1, "only") + bytes_field(2, "x") + bytes_field(3, "y") + fields);
}

Inference one_layer(const std::string& fields) {
  return infer_bound(read_model_bytes(model_with(500, layer_with(fields))), {"x=1,1,2,8,8", "column=1,1,2,8,1"});
}

void expect_layer_error(const std::string& fields, std::string_view cause) {
  const Inference inference = one_layer(fields);
  EXPECT_TRUE(inference.has_error()) << cause;
  EXPECT_TRUE(contains(all_messages(inference), cause)) << all_messages(inference);
}

std::string refusal_of(const std::string& bytes) {
  return error_of([&] { read_model_bytes(bytes); });
}

TEST(CoreMlLayer, SaysWhyItCannotWork) {
  expect_layer_error("", "no kind set");
  expect_layer_error(bytes_field(100, ""), "no kind of padding");
  expect_layer_error(bytes_field(100, number_field(20, {3, 3, 3})), "kernelSize must be a height and a width");
  expect_layer_error(bytes_field(130, ""), "no activation function");
  expect_layer_error(bytes_field(2, "ghost") + bytes_field(230, ""), "the blob 'ghost'");
  expect_layer_error(bytes_field(2, "column") + bytes_field(230, ""), "8×1 cannot stretch to 8×8");
  expect_layer_error(bytes_field(310, number_field(1, {0, 1, 1, 3})), "in some order");
  expect_layer_error(bytes_field(330, number_field(1, {2})), "nOutputs is 2");
  expect_layer_error(bytes_field(340, number_field(1, {-1})), "nRepetitions is -1");
  expect_layer_error(bytes_field(350, number_field(1, {5}) + number_field(2, {3}) + number_field(4, {1})), "empty");
}

TEST(CoreMlLayer, OfALaterKindIsOnlyAWarning) {
  const Inference inference = one_layer(bytes_field(1500, ""));
  EXPECT_FALSE(inference.has_error());
  EXPECT_TRUE(contains(all_messages(inference), "layer kind 1500 is not known"));
}

TEST(CoreMlLayer, SlicesFromANegativeStartAndClampsTheEnd) {
  const Inference inference =
      one_layer(bytes_field(350, number_field(1, {-3}) + number_field(2, {9}) + number_field(4, {2})));
  EXPECT_EQ(shape_named(inference, "y"), "1×1×2×8×3");
  EXPECT_FALSE(inference.has_error());
  EXPECT_TRUE(contains(all_messages(inference), "ends at 9, beyond a size of 8"));
}

TEST(CoreMlLayer, DropsALastPoolingWindowOnlyWithPadding) {
  const auto pooled = [](int64_t padding) {
    return shape_named(one_layer(bytes_field(120, number_field(10, {2, 2}) + number_field(20, {4, 4}) +
                                                      bytes_field(32, number_field(10, {0, padding})))),
                       "y");
  };
  EXPECT_EQ(pooled(0), "1×1×2×3×3");
  EXPECT_EQ(pooled(1), "1×1×2×2×3");
}

TEST(CoreMlFile, WithoutLayersNamesItsKind) {
  EXPECT_TRUE(contains(refusal_of(model_with(402, "")), "'tree ensemble classifier', which has no layers"));
  EXPECT_TRUE(contains(refusal_of(model_with(500, "")), "the neural network has no layers"));
  EXPECT_TRUE(contains(refusal_of(model_with(202, "")), "the pipeline has no stages"));
  EXPECT_TRUE(contains(refusal_of(model_with(502, "")), "no function 'main'"));
}

TEST(CoreMlFile, CutShortSaysSo) {
  const std::string whole = file_contents(coreml_path("pipeline.mlmodel"));
  for (size_t length = 8; length < whole.size(); ++length) {
    EXPECT_TRUE(contains(refusal_of(whole.substr(0, length)), "cut short")) << length;
  }
}

TEST(CoreMlFile, WithAnyByteChangedIsReadOrRefused) {
  for (const char* name : {"pipeline.mlmodel", "control_layers.mlmodel"}) {
    const std::string whole = file_contents(coreml_path(name));
    for (size_t at = 0; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
      EXPECT_NO_THROW(error_of([&] { infer(read_model_bytes(damaged)); })) << name << " at " << at;
    }
  }
}

TEST(CoreMlFile, NestedTooDeeplyIsRefused) {
  std::string pipeline = model_with(900, "");
  std::string branches;
  std::string conditions;
  for (int depth = 0; depth < 100; ++depth) {
    pipeline = model_with(202, bytes_field(1, pipeline));
    if (depth < 40) conditions = layer_with(bytes_field(615, bytes_field(2, "x") + bytes_field(3, conditions)));
    branches = layer_with(bytes_field(605, bytes_field(1, branches)));
  }
  EXPECT_TRUE(contains(refusal_of(pipeline), "nested past the limit"));
  EXPECT_TRUE(contains(refusal_of(model_with(500, conditions)), "nested past the limit of 4"));
  EXPECT_TRUE(contains(refusal_of(model_with(500, branches)), "nested past the limit"));
}

// Since the last call, in KiB.
int64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  int64_t peak = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> peak;
  }
  std::ofstream("/proc/self/clear_refs") << "5";
  return peak;
}

TEST(CoreMlFile, KeepsItsWeightsOutOfMemory) {
  const ScratchFolder scratch;
  const std::string path = [&] {
    const std::string layer = layer_with(bytes_field(140, bytes_field(20, bytes_field(2, std::string(256 << 10, 0)))));
    std::string layers;
    for (int i = 0; i < 512; ++i) layers += layer;
    return scratch.write("heavy.mlmodel", model_with(500, layers));
  }();
  peak_memory();
  const int64_t before = peak_memory();
  EXPECT_EQ(read_model(path)->layers.size(), 512);
  EXPECT_LT(peak_memory() - before, 64 << 10);
}

TEST(CoreMlFile, IsToldFromOnnx) {
  EXPECT_TRUE(coreml::recognizes(number_field(1, {4}) + bytes_field(500, "")));
  EXPECT_FALSE(coreml::recognizes(number_field(1, {8}) + bytes_field(2, "pytorch") + bytes_field(7, "")));
}

class CoreMlPackage : public testing::Test {
 protected:
  CoreMlPackage() {
    std::filesystem::copy(coreml_path("ios18.mlpackage"), scratch.path("é.mlpackage"),
                          std::filesystem::copy_options::recursive);
  }

  std::string inside(std::string_view name) const { return scratch.path(fmt::format("é.mlpackage/{}", name)); }

  std::string refusal_with_manifest(std::string_view manifest) const {
    scratch.write("é.mlpackage/Manifest.json", manifest);
    return error_of([&] { read_model(inside("")); });
  }

  ScratchFolder scratch;
};

TEST_F(CoreMlPackage, OpensByItsFolderItsManifestOrItsModel) {
  for (const char* name : {"", "Manifest.json", "Data/com.apple.CoreML/model.mlmodel"}) {
    EXPECT_EQ(shape_named(infer_bound(read_model(inside(name))), "padded"), "2×6×13×23×29") << name;
  }
}

TEST_F(CoreMlPackage, OpensWithoutItsWeights) {
  std::filesystem::remove(inside("Data/com.apple.CoreML/weights/weight.bin"));
  const auto model = read_model(inside(""));
  const Inference inference = infer_bound(model);
  EXPECT_FALSE(inference.has_error());
  EXPECT_EQ(shape_named(inference, "attended"), "1×4×3×12");
  EXPECT_EQ(shape_named(infer(model), "padded"), "2×6×13×23×29");
}

TEST_F(CoreMlPackage, WithABadManifestNamesTheCause) {
  const auto naming = [](std::string_view path) {
    return fmt::format(R"({{"rootModelIdentifier": "a", "itemInfoEntries": {{"a": {{"path": "{}"}}}}}})", path);
  };
  EXPECT_TRUE(contains(refusal_with_manifest("{"), "not valid JSON"));
  EXPECT_TRUE(contains(refusal_with_manifest("[]"), "which item"));
  EXPECT_TRUE(contains(refusal_with_manifest(naming("gone.mlmodel")), "lacks its model"));
  EXPECT_TRUE(contains(refusal_with_manifest(naming("../../other.mlmodel")), "outside the package"));
}

TEST_F(CoreMlPackage, FollowsLinksOnlyIntoTheFolderThatItsManifestLinksInto) {
  if (!test::can_make_links()) GTEST_SKIP() << "no links can be made here";
  const auto move_outside = [&](std::string_view name, std::string_view new_name) {
    std::filesystem::rename(inside(name), scratch.path(new_name));
    std::filesystem::create_symlink(scratch.path(new_name), inside(name));
  };
  std::filesystem::create_directory(scratch.path("blobs"));
  move_outside("Data/com.apple.CoreML/model.mlmodel", "blobs/1");
  EXPECT_TRUE(contains(error_of([&] { read_model(inside("")); }), "outside the package"));
  // As in Hugging Face's cache.
  move_outside("Manifest.json", "blobs/2");
  move_outside("Data/com.apple.CoreML/weights/weight.bin", "blobs/3");
  EXPECT_EQ(shape_named(infer_bound(read_model(inside(""))), "padded"), "2×6×13×23×29");

  std::filesystem::rename(scratch.path("blobs/1"), scratch.path("elsewhere"));
  std::filesystem::create_symlink(scratch.path("elsewhere"), scratch.path("blobs/1"));
  EXPECT_TRUE(contains(error_of([&] { read_model(inside("")); }), "outside the package"));
}

}  // namespace
}  // namespace shapescope::test
