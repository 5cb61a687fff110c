#include "core/ops/fold.h"

#include <gtest/gtest.h>

namespace shapescope {
namespace {

constexpr ElementType kReal = ElementType::kFloat32;
constexpr ElementType kWhole = ElementType::kInt64;

TEST(Fold, IntegerDivisionTruncates) {
  EXPECT_EQ(fold_binary(Binary::kDiv, Dim(-7), Dim(2), kWhole).integer(), -3);
  EXPECT_EQ(fold_binary(Binary::kMod, Dim(-7), Dim(2), kWhole).integer(), 1);
  EXPECT_EQ(to_string(fold_binary(Binary::kDiv, Dim::symbol("H"), Dim(2), kWhole)), "H // 2");
}

TEST(Fold, ShortFractionsStayExactAndOthersDoNot) {
  const Scalar height = fold_cast(Dim::symbol("H"), kReal);
  const auto scaled = [&](float factor) {
    return to_string(fold_cast(fold_binary(Binary::kMul, height, Scalar::real(factor), kReal), kWhole));
  };
  EXPECT_EQ(scaled(1.5F), "3*H // 2");
  EXPECT_EQ(scaled(0.1F), "?");
  EXPECT_EQ(to_string(fold_unary(Unary::kCeil, fold_binary(Binary::kDiv, height, Scalar::real(3), kReal), kReal)),
            "(H + 2) // 3");
}

TEST(Fold, ASizeIsNeverMinusOne) {
  EXPECT_EQ(fold_binary(Binary::kEqual, Dim::symbol("H"), Dim(-1), kWhole).integer(), 0);
}

TEST(Fold, NarrowTypesWrapAndDataStaysUnknown) {
  EXPECT_EQ(fold_cast(Dim(300), ElementType::kUint8).integer(), 44);
  EXPECT_FALSE(fold_binary(Binary::kAdd, Scalar(), Dim(1), kWhole).has_value());
}

}  // namespace
}  // namespace shapescope
