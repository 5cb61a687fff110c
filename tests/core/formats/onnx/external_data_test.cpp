#include <gtest/gtest.h>

#include <filesystem>

#include "core/formats/read_model.h"
#include "core/run/runner.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

// A Reshape whose target, 3×4, lies in target.bin.
class OnnxExternalData : public testing::Test {
 protected:
  OnnxExternalData() {
    for (const char* name : {"modèle", "blobs", "elsewhere"}) fs::create_directory(folder_.path(name));
  }

  static std::string model(const std::string& name = "external.onnx") {
    return test::file_contents(test::source_path("tests/data/onnx/" + name));
  }

  static std::string target() {
    const int64_t sizes[] = {3, 4};
    return {reinterpret_cast<const char*>(sizes), sizeof sizes};
  }

  // The shape, then any warning.
  std::string outcome() const {
    const Inference inference = infer(read_model(folder_.path("modèle/model.onnx")));
    EXPECT_EQ(test::first_error(inference), "");
    return test::shape_named(inference, "reshape:0") + test::first_warning(inference);
  }

  void expect_unread(const std::string& cause) const {
    const std::string said = outcome();
    EXPECT_TRUE(said.starts_with("?×?") && test::contains(said, "target.bin " + cause)) << said;
  }

  test::ScratchFolder folder_;
};

TEST_F(OnnxExternalData, NamesTheFileAndTheCause) {
  folder_.write("modèle/model.onnx", model());
  expect_unread("is missing");
  folder_.write("modèle/target.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 16\n");
  expect_unread("is a Git LFS pointer");
  folder_.write("modèle/target.bin", target().substr(0, 9));
  expect_unread("is cut short");
  folder_.write("modèle/target.bin", target());
  EXPECT_EQ(outcome(), "3×4");
}

TEST_F(OnnxExternalData, MissingWeightsAreNoWarning) { EXPECT_EQ(test::first_warning(test::infer_sample("unet")), ""); }

TEST_F(OnnxExternalData, WeightsAreReadLaterOrTheCauseIsNamed) {
  folder_.write("modèle/model.onnx", test::file_contents(test::source_path("assets/models/unet.onnx")));
  const auto weights = [&] {
    const std::shared_ptr<const Model> unet = read_model(folder_.path("modèle/model.onnx"));
    return read_constant(unet->values[unet->find_value("down1/conv1.weight")]);
  };
  EXPECT_EQ(test::error_of(weights), "the external data file weights.bin is missing");
  const std::vector<float> stored(216, 1.5F);
  folder_.write("modèle/weights.bin", {reinterpret_cast<const char*>(stored.data()), 100});
  EXPECT_TRUE(test::contains(test::error_of(weights), "cut short"));
  folder_.write("modèle/weights.bin", {reinterpret_cast<const char*>(stored.data()), stored.size() * sizeof(float)});
  EXPECT_EQ(weights().reals(), std::vector<double>(216, 1.5));
}

TEST_F(OnnxExternalData, StaysInsideTheModelsFolder) {
  folder_.write("target.bin", target());
  folder_.write("modèle/model.onnx", model("external_outside.onnx"));
  expect_unread("is not read");
  if (!test::can_make_links()) return;
  folder_.write("modèle/model.onnx", model());
  fs::create_symlink("../target.bin", folder_.path("modèle/target.bin"));
  expect_unread("is not read");
}

TEST_F(OnnxExternalData, FollowsALinkOnlyIntoTheFolderThatTheModelLinksInto) {
  if (!test::can_make_links()) GTEST_SKIP() << "no links can be made here";
  folder_.write("blobs/1", model());
  fs::create_symlink("../blobs/1", folder_.path("modèle/model.onnx"));
  fs::create_symlink("../blobs/2", folder_.path("modèle/target.bin"));
  expect_unread("is a link to a file that is missing");
  folder_.write("blobs/2", target());
  EXPECT_EQ(outcome(), "3×4");

  folder_.write("elsewhere/2", target());
  fs::remove(folder_.path("blobs/2"));
  fs::create_symlink("../elsewhere/2", folder_.path("blobs/2"));
  expect_unread("is not read");
}

}  // namespace
}  // namespace shapescope
