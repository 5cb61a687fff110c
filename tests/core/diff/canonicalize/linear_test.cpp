#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using LinearPass = CanonicalNet;

TEST_F(LinearPass, AProductWithWeightsIsADenseLayer) {
  const ValueId x = input("1,6");
  add("dense", MatMul{}, {x, weights({6, 4})});
  EXPECT_EQ(canonical(), "linear(input)");
  EXPECT_EQ(last_node().out_channels, 4);
  EXPECT_FALSE(last_node().bias);
}

TEST_F(LinearPass, TheScalingOfAnOperandMovesToTheProduct) {
  input("2,6");
  const ValueId scaled = add("scale", Map{Unary::kScale, 0.5});
  add("product", MatMul{}, {scaled, input("6,3")});
  EXPECT_EQ(canonical(), "scaled(matrix product(input, input))");
}

}  // namespace
}  // namespace shapescope::diff
