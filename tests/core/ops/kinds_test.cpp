#include "core/ops/kinds.h"

#include <gtest/gtest.h>

#include "core/ops/real_functions.h"

namespace shapescope {
namespace {

template <typename... Enums>
void expect_names_lead_back() {
  const auto check = []<typename Enum>(Enum last) {
    for (int i = 0; i < static_cast<int>(last); ++i) {
      const auto kind = static_cast<Enum>(i);
      EXPECT_EQ(kind_named<Enum>(name_of(kind)).kind(), kind) << name_of(kind);
    }
  };
  (check(Enums::kOther), ...);
}

TEST(Kinds, EachHasANameOfItsOwn) {
  expect_names_lead_back<Unary, Binary, AxisFunction, NormFunction, PoolFunction, ReduceFunction, RecurrentCell,
                         ResetGate, ResizeMethod, ResizeCoordinates, NearestRounding, ScatterReduction, PadMode>();
  EXPECT_EQ(name_of(Unary::kHardSwish), "hard_swish");
  EXPECT_EQ(name_of(Binary::kLessOrEqual), "less_or_equal");
}

TEST(Kinds, AnUnknownWordIsKeptAndEqualsOnlyItself) {
  const OpenKind<Unary> own = kind_named<Unary>("my_activation");
  EXPECT_EQ(own.kind(), Unary::kOther);
  EXPECT_EQ(name_of(own), "my_activation");
  EXPECT_EQ(own, kind_named<Unary>("my_activation"));
  EXPECT_NE(own, kind_named<Unary>("your_activation"));
  EXPECT_FALSE(own.empty());
  EXPECT_TRUE(kind_named<Unary>("").empty());
}

TEST(RealFunctions, AreDefinedOnlyForWhatWeKnow) {
  EXPECT_EQ(on_reals(Unary::kRound)(2.5), 2);
  EXPECT_EQ(on_reals(Unary::kLeakyRelu, 0.25, 0)(-2), -0.5);
  EXPECT_EQ(on_reals(Binary::kMod)(-7, 2), 1);
  EXPECT_EQ(on_reals(Binary::kFmod)(-7, 2), -1);
  EXPECT_EQ(on_reals(Unary::kLeakyRelu), nullptr);
  EXPECT_EQ(on_reals(Unary::kOther), nullptr);
  EXPECT_EQ(on_reals(Binary::kOther), nullptr);
}

}  // namespace
}  // namespace shapescope
