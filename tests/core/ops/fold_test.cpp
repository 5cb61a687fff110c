#include "core/ops/fold.h"

#include <gtest/gtest.h>

namespace shapescope {
namespace {

constexpr ElementType kReal = ElementType::kFloat32;
constexpr ElementType kWhole = ElementType::kInt64;

TEST(Fold, IntegerDivisionTruncates) {
  EXPECT_EQ(fold_binary("div", Dim(-7), Dim(2), kWhole).integer(), -3);
  EXPECT_EQ(fold_binary("mod", Dim(-7), Dim(2), kWhole).integer(), 1);
  EXPECT_EQ(to_string(fold_binary("div", Dim::symbol("H"), Dim(2), kWhole)), "H // 2");
}

TEST(Fold, ShortFractionsStayExactAndOthersDoNot) {
  const Scalar height = fold_cast(Dim::symbol("H"), kReal);
  const auto scaled = [&](float factor) {
    return to_string(fold_cast(fold_binary("mul", height, Scalar::real(factor), kReal), kWhole));
  };
  EXPECT_EQ(scaled(1.5F), "3*H // 2");
  EXPECT_EQ(scaled(0.1F), "?");
  EXPECT_EQ(to_string(fold_unary("ceil", fold_binary("div", height, Scalar::real(3), kReal), kReal)), "(H + 2) // 3");
}

TEST(Fold, ASizeIsNeverMinusOne) { EXPECT_EQ(fold_binary("equal", Dim::symbol("H"), Dim(-1), kWhole).integer(), 0); }

TEST(Fold, NarrowTypesWrapAndDataStaysUnknown) {
  EXPECT_EQ(fold_cast(Dim(300), ElementType::kUint8).integer(), 44);
  EXPECT_FALSE(fold_binary("add", Scalar(), Dim(1), kWhole).has_value());
}

}  // namespace
}  // namespace shapescope
