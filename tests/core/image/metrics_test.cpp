#include "core/image/metrics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <sstream>

#include "core/image/image_file.h"
#include "core/image/patterns.h"
#include "core/image/pixels.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

Image waves(double right, double down) {
  Image image(64, 48, 1, ElementType::kFloat32);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) image.set(x, y, 0, std::sin((x - right) / 4) + std::cos((y - down) / 3));
  }
  return image;
}

TEST(Metrics, PsnrAndSsimEqualScikitImages) {
  const Image a = read_image(test::source_path("tests/data/images/rgb.png"));
  const Image b = read_image(test::source_path("tests/data/images/subsampled.jpg"));
  double psnr = 0;
  double ssim = 0;
  std::istringstream(test::file_contents(test::source_path("tests/data/images/metrics.txt"))) >> psnr >> ssim;
  EXPECT_NEAR(measure_error(a, b).psnr.value(), psnr, 1e-8);
  EXPECT_NEAR(measure_ssim(a, b).value(), ssim, 1e-8);
}

TEST(Metrics, FindsTheWorstPixelAcrossTypesAndSkipsWhatIsUndefined) {
  const Image a = draw_pattern(find_pattern("ramp"), 10, 10);
  Image b = converted(a, ElementType::kFloat32);
  EXPECT_FALSE(measure_error(a, b).psnr);
  b.set(9, 2, 0, 250);
  b.set(3, 0, 0, a.at(3, 0, 0) + 0.5);
  const ImageError error = measure_error(a, b);
  EXPECT_EQ(std::tuple(error.greatest, error.worst_x, error.worst_y), std::tuple(5.0, 9, 2));
  EXPECT_DOUBLE_EQ(error.differing_share(), 0.02);

  MetricOptions options{.skipped_columns = std::vector(10, false), .skipped_rows = std::vector(10, false)};
  options.skipped_columns[9] = options.skipped_rows[0] = true;
  EXPECT_EQ(measure_error(a, b, options).differing, 0);
  EXPECT_EQ(measure_error(a, b, options).pixels, 81);
  EXPECT_NEAR(measure_ssim(a, b, options).value(), 1, 1e-12);
}

TEST(Metrics, NanDiffersFromANumberButNotFromItself) {
  Image a = waves(0, 0);
  a.set(1, 1, 0, std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(measure_error(a, a).differing, 0);
  EXPECT_TRUE(std::isinf(measure_error(a, waves(0, 0)).greatest));
  EXPECT_FALSE(measure_ssim(a, a));
}

TEST(Metrics, EstimatesAShiftOrSaysThatItCannot) {
  for (const Shift truth : {Shift{0, 0}, Shift{0.25, -0.5}, Shift{-3.5, 2}}) {
    const Shift found = estimate_shift(waves(truth.x, truth.y), waves(0, 0)).value();
    EXPECT_NEAR(found.x, truth.x, 0.01);
    EXPECT_NEAR(found.y, truth.y, 0.01);
  }
  for (const int side : {1, 40}) {
    const Image ramp = draw_pattern(find_pattern("ramp"), side, side);
    EXPECT_FALSE(estimate_shift(ramp, ramp));
  }
}

TEST(Metrics, RefusesImagesOfDifferentSizes) {
  const Image small = draw_pattern(find_pattern("ramp"), 4, 4);
  EXPECT_TRUE(test::contains(test::error_of([&] { measure_error(small, waves(0, 0)); }), "4x4x1 with one of 64x48x1"));
}

}  // namespace
}  // namespace shapescope
