#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "tests/core/resize/images.h"
#include "tests/support/testing.h"

namespace shapescope::resize::test {
namespace {

Image read_fixture_array(std::istream& words) {
  std::string type;
  int height = 0;
  int width = 0;
  int channels = 0;
  words >> type >> height >> width >> channels;
  std::vector<double> values(static_cast<size_t>(height) * width * channels);
  for (double& value : values) words >> value;
  return image_of(width, height, values, type == "uint8" ? ElementType::kUint8 : ElementType::kFloat32);
}

Target read_fixture_target(std::istream& words) {
  std::string flag;
  char separator = 0;
  words >> flag;
  if (Scale scale; flag == "--scale" && words >> scale.x >> separator >> scale.y) return scale;
  Size size;
  words >> size.width >> separator >> size.height;
  return size;
}

// tests/oracles/resize_compare.py --fixtures asks the libraries for these results.
TEST(ResizeLibraries, GiveWhatTheRealOnesGave) {
  std::istringstream lines(
      shapescope::test::file_contents(shapescope::test::source_path("tests/data/resize/libraries.txt")));
  std::set<std::string> covered;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string flag;
    std::string preset;
    double tolerance = 0;
    words >> flag >> preset;
    const Target target = read_fixture_target(words);
    words >> tolerance;
    const Image ours = resized(read_fixture_array(words), preset, target);
    const Image theirs = read_fixture_array(words);
    ASSERT_EQ(format_of(ours), format_of(theirs)) << preset;
    const std::vector<double> expected = values_of(theirs);
    const std::vector<double> values = values_of(ours);
    for (size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(values[i], expected[i], tolerance) << preset << " at " << i;
    covered.insert(preset);
  }
  for (const Preset& preset : all_presets()) {
    EXPECT_EQ(covered.contains(preset.name), preset.library != "acl" && !preset.unverified) << preset.name;
  }
}

TEST(ResizeLibraries, ArmAreaOverrunsTheLastEdge) {
  const Image result = resized(image_of(8, 8, std::vector(64, 200.0)), "acl:area:top-left:undefined", Size{4, 4});
  EXPECT_EQ(result.at(1, 1, 0), 200);
  EXPECT_EQ(result.at(3, 1, 0), 66);
  EXPECT_EQ(result.at(3, 3, 0), 22);
}

TEST(ResizeLibraries, ArmTruncatesAndItsCeilAddsAnInputPixel) {
  Policy policy = parse_preset("acl:bilinear").policy;
  EXPECT_EQ(values_of(resized(image_of(2, 1, {0, 3}), policy, Size{1, 1})), std::vector{1.0});
  policy.ceil = true;
  EXPECT_EQ(output_size(policy, {10, 10}, Scale{2, 1}), (Size{22, 11}));
}

TEST(ResizeLibraries, CoreMlModesPlaceTheirSamples) {
  const Image ramp = image_of(3, 1, {0, 60, 120}, ElementType::kFloat32);
  const auto samples = [&](const std::string& mode, int width) {
    return values_of(resized(ramp, "coreml:bilinear:" + mode, Size{width, 1}));
  };
  EXPECT_EQ(samples("default", 2), (std::vector<double>{0, 90}));
  EXPECT_EQ(samples("offset-corners", 2), (std::vector<double>{30, 90}));
  EXPECT_EQ(samples("unalign-corners", 2), (std::vector<double>{15, 105}));
  EXPECT_EQ(samples("strict-align-corners", 1), std::vector<double>{0});
  EXPECT_EQ(samples("align-corners", 1), std::vector<double>{60});
}

TEST(ResizeLibraries, SizeFromAScaleDiffers) {
  const auto width = [](const char* preset) {
    return output_size(parse_preset(preset).policy, {7, 7}, Scale{.5, .5}).width;
  };
  EXPECT_EQ(width("opencv:linear"), 4);
  EXPECT_EQ(width("torch:bilinear"), 3);
}

}  // namespace
}  // namespace shapescope::resize::test
