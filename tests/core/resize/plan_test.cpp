#include <gtest/gtest.h>

#include "core/resize/trace.h"
#include "core/support/error.h"
#include "tests/core/resize/images.h"

namespace shapescope::resize::test {
namespace {

using Values = std::vector<double>;

Values resized_row(const Values& row, const Policy& policy, int width) {
  return values_of(
      resized(image_of(static_cast<int>(row.size()), 1, row, ElementType::kFloat32), policy, Size{width, 1}));
}

TEST(ResizePlan, SamplingPlacesTheSamples) {
  EXPECT_EQ(resized_row({0, 12}, {}, 4), (Values{0, 3, 9, 12}));
  EXPECT_EQ(resized_row({0, 12}, {.sampling = Sampling::kTopLeft}, 4), (Values{0, 6, 12, 12}));
  EXPECT_EQ(resized_row({0, 12}, {.sampling = Sampling::kAlignCorners}, 4), (Values{0, 4, 8, 12}));
}

TEST(ResizePlan, NearestDecidesTiesExactly) {
  const Values row = {0, 1, 2, 3, 4, 5};
  EXPECT_EQ(resized_row(row, {.kernel = Kernel::kNearest}, 3), (Values{1, 3, 5}));
  EXPECT_EQ(resized_row(row, {.kernel = Kernel::kNearest, .sampling = Sampling::kTopLeft}, 3), (Values{0, 2, 4}));
}

TEST(ResizePlan, AreaWeighsByOverlap) {
  EXPECT_EQ(resized_row({3, 6, 12}, {.kernel = Kernel::kArea}, 2), (Values{4, 10}));
}

TEST(ResizePlan, AntialiasingWidensTheKernel) {
  const Values impulse = {0, 0, 0, 9, 0, 0, 0, 0, 0};
  EXPECT_EQ(resized_row(impulse, {}, 3), (Values{0, 0, 0}));
  EXPECT_EQ(resized_row(impulse, {.antialias = true}, 3), (Values{1, 2, 0}));
}

TEST(ResizePlan, BordersChooseWhatOutsideTapsRead) {
  const auto sources = [](Border border) {
    const Plan plan = make_plan({.kernel = Kernel::kCubic, .border = border}, {{3, 1}}, Size{6, 1});
    return std::pair(plan.x.taps_of(0)[0].source, plan.x.taps_of(0)[1].source);
  };
  EXPECT_EQ(sources(Border::kReplicate), std::pair(0, 0));
  EXPECT_EQ(sources(Border::kReflect), std::pair(1, 0));
  EXPECT_EQ(sources(Border::kReflect101), std::pair(2, 1));
  EXPECT_EQ(resized_row({8}, {.kernel = Kernel::kCubic, .border = Border::kReflect101}, 2), (Values{8, 8}));
  EXPECT_EQ(sources(Border::kWrap), std::pair(1, 2));
  EXPECT_EQ(resized_row({8, 8}, {.border = Border::kConstant, .border_value = 4}, 4), (Values{7, 8, 8, 7}));
}

TEST(ResizePlan, MarksAndBlanksUndefinedPixels) {
  const Policy policy{.border = Border::kUndefined, .border_value = 4};
  EXPECT_EQ(resized_row({8, 8}, policy, 4), (Values{4, 8, 8, 4}));
  EXPECT_EQ(values_of(undefined_mask(make_plan(policy, {{2, 1}}, Size{4, 1}))), (Values{255, 0, 0, 255}));
  EXPECT_TRUE(undefined_mask(make_plan(policy, {{4, 4}}, Size{2, 2})).empty());
}

TEST(ResizePlan, IntegersRoundHalfUpAndSaturate) {
  EXPECT_EQ(values_of(resized(image_of(2, 1, {-2, -1}, ElementType::kInt16), Policy{}, Size{1, 1})), Values{-1});
  const Image edge = resized(image_of(4, 1, {0, 0, 255, 255}), Policy{.kernel = Kernel::kCubic}, Size{8, 1});
  EXPECT_EQ(values_of(edge), (Values{0, 0, 0, 52, 203, 255, 255, 255}));
}

TEST(ResizePlan, SizesFromScales) {
  EXPECT_EQ(output_size({}, {100, 3}, Scale{0.29, 0.1}), (Size{29, 1}));
  EXPECT_EQ(output_size({.ceil = true}, {5, 10}, Scale{0.5, 0.5}), (Size{3, 5}));
  EXPECT_THROW(output_size(parse_preset("torch:nearest").policy, {3, 3}, Scale{0.1, 1}), Error);
  EXPECT_THROW(output_size({}, {3, 3}, Scale{1e300, 1}), Error);
  EXPECT_THROW(make_plan({}, {{3, 3}}, Size{1 << 20, 1 << 20}), Error);
}

TEST(ResizeTrace, ShowsTapsSumAndRounding) {
  const Image source = image_of(2, 1, {10, 21});
  const Plan plan = make_plan({}, format_of(source), Size{4, 1});
  const PixelTrace trace = trace_pixel(plan, source, 1, 0);
  EXPECT_EQ(trace.x, 0.25);
  ASSERT_EQ(trace.columns.size(), 2U);
  EXPECT_EQ(trace.columns[0].weight, 0.75);
  EXPECT_EQ(tap_value(plan, source, trace.columns[1], trace.rows[0], 0), 21);
  EXPECT_EQ(trace.sums, Values{12.75});
  EXPECT_EQ(trace.results, Values{13});
  EXPECT_EQ(trace.rounding, "rounded half up");
  EXPECT_THROW(trace_pixel(plan, source, 4, 0), Error);
}

}  // namespace
}  // namespace shapescope::resize::test
