#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using MasksPass = CanonicalNet;

TEST_F(MasksPass, AChoiceOfAHugeNumberBeforeASoftmaxIsAMask) {
  const ValueId scores = input("2,5");
  const ValueId mask = input("2,5", {.type = ElementType::kBool});
  add("choice", Elementwise{Binary::kWhere}, {mask, scores, number(-1e30)});
  add("softmax", AlongAxis{AxisFunction::kSoftmax});
  EXPECT_EQ(canonical(), "softmax(mask(input, input))");
}

TEST_F(MasksPass, AChoiceOfZeroIsAProduct) {
  const ValueId x = input("2,5");
  const ValueId mask = input("2,5", {.type = ElementType::kBool});
  add("choice", Elementwise{Binary::kWhere}, {mask, x, number(0)});
  EXPECT_EQ(canonical(), "mul(input, input)");
}

}  // namespace
}  // namespace shapescope::diff
