#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/image/image_file.h"
#include "core/image/pixels.h"
#include "core/support/os/system.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using test::contains;
using test::Outcome;
using test::run_cli;

class ImageInput : public testing::Test {
 protected:
  static std::string fixture(const std::string& name) { return test::source_path("tests/data/images/" + name); }

  Outcome resize(const std::string& source, std::vector<std::string> words) const {
    words.insert(words.begin(), {"resize", source, "-o", out_});
    return run_cli(words);
  }

  bool has_shape(const std::string& shape) const { return contains(test::file_contents(out_), "'shape': " + shape); }

  test::ScratchFolder folder_;
  std::string out_ = folder_.path("out.npy");
};

TEST_F(ImageInput, SizesAndScalesAreReadAsPeopleTypeThem) {
  for (const char* size : {"7,5", "7 x 5", "7×5", "7*5", "(7, 5)", "[7,5]", "7 5", "7x5px", "torch.Size([5, 7])"}) {
    EXPECT_EQ(resize(fixture("grey.png"), {"--size", size}).status, 0) << size;
    EXPECT_TRUE(has_shape("(5, 7)")) << size;
  }
  EXPECT_TRUE(contains(resize(fixture("grey.png"), {"--size", "8", "4"}).err, "8 wide and 4 high"));
  EXPECT_TRUE(has_shape("(4, 8)"));
  for (const char* size : {"7,5,3", "7.5x5", "-7x5", "x", ""}) {
    EXPECT_TRUE(contains(resize(fixture("grey.png"), {"--size", size}).err, "such as 640x480")) << size;
  }
  for (const char* scale : {"50%", "1/2", "0.5x", "(0.5, 0.5)"}) {
    EXPECT_EQ(resize(fixture("grey.png"), {"--scale", scale}).status, 0) << scale;
    EXPECT_TRUE(has_shape("(6, 9)")) << scale;
  }
}

TEST_F(ImageInput, AnArrayKeepsItsOrderOfAxes) {
  ASSERT_EQ(resize(fixture("planes.npy.npy"), {"--size", "9x7"}).status, 0);
  const Image wanted = read_image(out_);
  EXPECT_TRUE(contains(resize(fixture("planes.npy"), {"--size", "9x7"}).err, "read as C,H,W"));
  EXPECT_TRUE(has_shape("(3, 7, 9)"));
  EXPECT_TRUE(identical(read_image(out_), wanted));
  resize(fixture("batch_of_planes.npy"), {"--size", "9x7"});
  EXPECT_TRUE(has_shape("(1, 3, 7, 9)"));
}

TEST_F(ImageInput, AnAmbiguousArrayIsAskedAboutUnlessItsSourceTells) {
  resize(fixture("planes.npy"), {"--size", "3x3", "--preset", "pillow:hamming"});
  const std::string cube = folder_.write("cube.npy", test::file_contents(out_));
  EXPECT_EQ(run_cli({"identify", fixture("planes.npy"), cube}).status, 0);
  const Outcome asked = resize(cube, {"--size", "6x5"});
  EXPECT_TRUE(asked.status == 2 && contains(asked.err, "--axes chw")) << asked.err;
  resize(cube, {"--size", "6x5", "--axes", "C,H,W"});
  EXPECT_TRUE(has_shape("(3, 5, 6)"));
}

// What each library's loader was seen to do: Image.open, cv2.imread, decode_image and skimage.io.imread.
TEST_F(ImageInput, APresetTreatsTheOrientationAsItsLibraryDoes) {
  for (const auto& [preset, turned] :
       {std::pair("opencv:nearest", "turned6.jpg turned.png turned.webp turned.tif"),
        std::pair("pillow:nearest", "turned.tif"), std::pair("torch:nearest", ""), std::pair("tf:nearest", "")}) {
    for (const char* name : {"turned6.jpg", "turned.png", "turned.webp", "turned.tif", "turned6.avif"}) {
      const Outcome outcome = resize(fixture(name), {"--scale", "1", "--preset", preset});
      EXPECT_EQ(read_image(out_).width(), contains(turned, name) ? 13 : 19) << preset << " " << name;
      EXPECT_TRUE(contains(outcome.err, "EXIF orientation 6")) << outcome.err;
      resize(fixture(name), {"--scale", "1"});
      EXPECT_EQ(read_image(out_).width(), 13) << name;
    }
  }
  resize(fixture("turned.png"), {"--scale", "1", "--preset", "pillow:nearest", "--orientation", "upright"});
  EXPECT_EQ(read_image(out_).width(), 13);
}

TEST_F(ImageInput, CompareBlamesTheOrientationOnlyWhereItActs) {
  const auto first_cause = [](const std::string& name, const std::string& orientation) {
    const std::string out = run_cli({"compare", fixture(name), "--size", "7x5", "--policy", "pillow:bilinear",
                                     "--policy", "opencv:linear", "--orientation", orientation})
                                .out;
    return out.substr(out.find(":\n") + 4, 4);
  };
  EXPECT_EQ(first_cause("turned.png", "library"), "EXIF");
  EXPECT_EQ(first_cause("turned.png", "upright"), "Anti");
  EXPECT_EQ(first_cause("rgb.png", "library"), "Anti");
}

TEST_F(ImageInput, IdentifyTriesBothOrientations) {
  for (const auto& [orientation, line] : {std::pair("library", "\n  pillow:hamming\n"),
                                          std::pair("upright", "\n  pillow:hamming --orientation upright\n")}) {
    resize(fixture("turned.png"), {"--size", "7x5", "--preset", "pillow:hamming", "--orientation", orientation});
    const Outcome found = run_cli({"identify", fixture("turned.png"), out_});
    EXPECT_TRUE(found.status == 0 && contains(found.out, line)) << found.out;
  }
}

TEST_F(ImageInput, IdentifyNoticesSwappedImagesAndGivesNoCallForABadMatch) {
  resize(fixture("rgb.png"), {"--size", "7x5", "--preset", "pillow:hamming"});
  const Outcome swapped = run_cli({"identify", out_, fixture("rgb.png")});
  EXPECT_TRUE(swapped.status == 1 && contains(swapped.out, "swapped: pillow:hamming makes")) << swapped.out;

  const Outcome unrelated = run_cli({"identify", fixture("top_down.bmp"), out_});
  EXPECT_TRUE(unrelated.out.starts_with("No preset matches exactly.") && !contains(unrelated.out, "call"))
      << unrelated.out;
  EXPECT_FALSE(contains(run_cli({"identify", fixture("top_down.bmp"), out_, "--json"}).out, "\"call\": \""));
}

TEST_F(ImageInput, ASheetHasNoCharacterThatXmlForbids) {
  if (kSystem == System::kWindows) GTEST_SKIP() << "a file cannot have such a name";
  const std::string source =
      folder_.write("a\xef\xbf\xbf\xef\xbf\xbe\x01.png", test::file_contents(fixture("rgb.png")));
  ASSERT_EQ(run_cli({"compare", source, "--size", "7x5", "-o", folder_.path("sheet.svg")}).status, 0);
  EXPECT_EQ(test::file_contents(folder_.path("sheet.svg")).find_first_of("\xef\x01"), std::string::npos);
}

}  // namespace
}  // namespace shapescope
