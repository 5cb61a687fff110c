#include "core/layout/placement.h"

#include <gtest/gtest.h>

#include "core/layout/arithmetic.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using Numbers = std::vector<int64_t>;
using test::contains;
using test::error_of;

Placement placed(Numbers shape, std::string_view from, std::string_view to, ElementType type = ElementType::kFloat16) {
  return {std::move(shape), find_layout(from), find_layout(to), type};
}

struct PlacementCase {
  std::string_view from;
  std::string_view to;
  Numbers shape;
  Numbers element;
  Numbers stored_shape;
  Numbers stored_index;
};

TEST(Placement, PutsElementsWhereEachLayoutDefinesThem) {
  const Numbers image = {20, 35, 3, 5};
  const Numbers pixel = {17, 34, 1, 2};
  const Numbers volume = {20, 35, 2, 3, 5};
  const Numbers voxel = {17, 34, 1, 2, 4};
  const std::vector<PlacementCase> cases = {
      {"NCHW", "NHWC", image, pixel, {20, 3, 5, 35}, {17, 1, 2, 34}},
      {"NCHW", "HWCN", image, pixel, {3, 5, 35, 20}, {1, 2, 34, 17}},
      {"NHWC", "CHWN", image, pixel, {5, 35, 3, 20}, {2, 34, 1, 17}},
      {"NCHW", "ND", image, pixel, image, pixel},
      {"NCHW", "NC1HWC0", image, pixel, {20, 3, 3, 5, 16}, {17, 2, 1, 2, 2}},
      {"NCHW", "C1HWNCoC0", image, pixel, {3, 3, 5, 20, 16, 16}, {2, 1, 2, 17, 2, 2}},
      {"NCHW", "FRACTAL_Z", image, pixel, {45, 2, 16, 16}, {37, 1, 1, 2}},
      {"NCHW", "nChw8c", image, pixel, {20, 5, 3, 5, 8}, {17, 4, 1, 2, 2}},
      {"NCHW", "nChw16c", image, pixel, {20, 3, 3, 5, 16}, {17, 2, 1, 2, 2}},
      {"NCHW", "CHW4", image, pixel, {20, 9, 3, 5, 4}, {17, 8, 1, 2, 2}},
      {"NCHW", "NC4HW4", image, pixel, {20, 9, 3, 5, 4}, {17, 8, 1, 2, 2}},
      {"NCHW", "CHW32", image, pixel, {20, 2, 3, 5, 32}, {17, 1, 1, 2, 2}},
      {"NCHW", "HWC8", image, pixel, {20, 3, 5, 40}, {17, 1, 2, 34}},
      {"NCDHW", "NDHWC", volume, voxel, {20, 2, 3, 5, 35}, {17, 1, 2, 4, 34}},
      {"NCDHW", "DHWCN", volume, voxel, {2, 3, 5, 35, 20}, {1, 2, 4, 34, 17}},
      {"NCDHW", "DHWNC", volume, voxel, {2, 3, 5, 20, 35}, {1, 2, 4, 17, 34}},
      {"NCDHW", "NDC1HWC0", volume, voxel, {20, 2, 3, 3, 5, 16}, {17, 1, 2, 2, 4, 2}},
      {"NCDHW", "FRACTAL_Z_3D", volume, voxel, {90, 2, 16, 16}, {89, 1, 1, 2}},
      {"NCDHW", "FRACTAL_Z_3D_TRANSPOSE", volume, voxel, {60, 3, 16, 16}, {59, 2, 2, 1}},
      {"ND", "FRACTAL_NZ", {2, 20, 35}, {1, 17, 34}, {2, 3, 2, 16, 16}, {1, 2, 1, 1, 2}},
      {"ND", "FRACTAL_NZ", {35}, {34}, {3, 1, 16, 16}, {2, 0, 0, 2}},
  };
  for (const PlacementCase& each : cases) {
    const Placement placement = placed(each.shape, each.from, each.to);
    EXPECT_EQ(placement.stored_shape(), each.stored_shape) << each.to;
    EXPECT_EQ(placement.stored_index_at(placement.offset_of(each.element)), each.stored_index) << each.to;
  }
}

TEST(Placement, OnlyOneByteTypesWidenTheBlock) {
  EXPECT_EQ(placed({1, 3, 2, 2}, "NCHW", "NC1HWC0", ElementType::kBool).stored_shape().back(), 32);
  EXPECT_EQ(placed({1, 3, 2, 2}, "NCHW", "NC1HWC0", ElementType::kFloat64).stored_shape().back(), 16);
  EXPECT_EQ(placed({1, 3, 2, 2}, "NCHW", "nChw8c", ElementType::kInt8).stored_shape().back(), 8);
  EXPECT_EQ(placed({17, 33}, "ND", "FRACTAL_NZ", ElementType::kInt8).stored_shape(), (Numbers{2, 2, 16, 32}));
  EXPECT_EQ(placed({1, 1, 1, 40, 20}, "DHWNC", "FRACTAL_Z_3D_TRANSPOSE", ElementType::kInt8).stored_shape(),
            (Numbers{2, 2, 16, 32}));
}

TEST(Placement, CountsPaddingAndBytes) {
  const Placement placement = placed({2, 5, 3, 3}, "NCHW", "NC1HWC0", ElementType::kFloat32);
  EXPECT_EQ(placement.elements(), 288);
  EXPECT_EQ(placement.padding_elements(), 198);
  EXPECT_EQ(placement.bytes(), 1152);
}

TEST(Placement, HoldsTheLimitBeforeAndAfterPadding) {
  constexpr int64_t kMega = 1 << 20;
  EXPECT_EQ(placed({1, 16, kMega, kMega / 16}, "NCHW", "NC1HWC0").elements(), kMostLayoutElements);
  EXPECT_TRUE(contains(error_of([] { placed({1, 1, kMega, kMega}, "NCHW", "NC1HWC0"); }), "with its padding"));
  EXPECT_TRUE(contains(error_of([] { placed({kMega, kMega, kMega, kMega}, "NCHW", "NHWC"); }), "2^40"));
  EXPECT_TRUE(contains(error_of([] { placed({INT64_MAX}, "ND", "FRACTAL_NZ"); }), "2^40"));
}

TEST(Placement, NamesWhatItRefuses) {
  EXPECT_TRUE(contains(error_of([] { find_layout("NCWH"); }), "unknown layout 'NCWH'"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 2, 3}, "NCHW", "NHWC"); }), "needs 4 sizes"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 0, 3, 3}, "NCHW", "NHWC"); }), "C is 0"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 2, 3, 3}, "NCHW", "NDHWC"); }), "N, C, D, H, W"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 2, 3, 3}, "ND", "NHWC"); }), "unnamed axes"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 2, 3, 3}, "FRACTAL_Z", "NHWC"); }), "plain layout"));
  EXPECT_TRUE(contains(error_of([] { placed({1, 2, 3, 3}, "HWCN", "C1HWNCoC0", ElementType::kUint8); }), "not uint8"));
  EXPECT_TRUE(contains(error_of([] { placed({4}, "ND", "ND", ElementType::kString); }), "element type"));
  EXPECT_TRUE(contains(error_of([] { placed({4}, "ND", "ND").offset_of(Numbers{4}); }), "0 to 3"));
  EXPECT_TRUE(contains(error_of([] { placed({4}, "ND", "ND").offset_of(Numbers{1, 1}); }), "needs 1 coordinate"));
}

TEST(Placement, ReadsSizesAsPeopleTypeThem) {
  for (const char* text : {"1,3,8", " 1, 3, 8 ", "1x3X8", "1×3×8", "[1, 3, 8]", "(1, 3, 8,)"}) {
    EXPECT_EQ(parse_coordinates(text, "the shape"), (Numbers{1, 3, 8})) << text;
  }
  for (const char* text : {"", "[", "1,,3", "1.5", "N,3"}) {
    EXPECT_TRUE(contains(error_of([&] { parse_coordinates(text, "the shape"); }), "whole numbers")) << text;
  }
}

TEST(IndexArithmetic, ShowsEachStep) {
  std::vector<std::string> lines;
  for (const IndexStep& step : index_arithmetic(placed({20, 35, 3, 5}, "NCHW", "FRACTAL_Z"), Numbers{17, 34, 1, 2})) {
    lines.push_back(step.line());
  }
  EXPECT_EQ(lines, (std::vector<std::string>{
                       "c1 = c // 16 = 34 // 16 = 2",
                       "tile = c1×15 + h×5 + w = 2×15 + 1×5 + 2 = 37",
                       "n1 = n // 16 = 17 // 16 = 1",
                       "n0 = n % 16 = 17 % 16 = 1",
                       "c0 = c % 16 = 34 % 16 = 2",
                       "index = (tile, n1, n0, c0) = (37, 1, 1, 2)",
                       "offset = tile×512 + n1×256 + n0×16 + c0 = 37×512 + 1×256 + 1×16 + 2 = 19218",
                       "byte = offset×2 = 19218×2 = 38436",
                   }));
}

TEST(IndexArithmetic, SaysWhyAPlaceIsPadding) {
  EXPECT_TRUE(contains(padding_reason(placed({1, 3, 2, 2}, "NCHW", "NC1HWC0"), 21), "c = 5, but C is only 3"));
  EXPECT_TRUE(contains(padding_reason(placed({1, 1, 16, 1}, "HWCN", "C1HWNCoC0"), 1), "off the diagonal"));
  EXPECT_TRUE(contains(padding_reason(placed({16}, "ND", "FRACTAL_NZ"), 32), "row 2"));
}

}  // namespace
}  // namespace shapescope
