#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ArithmeticPass = CanonicalNet;

TEST_F(ArithmeticPass, ANumberIsAScalingAndAVectorIsWeights) {
  const ValueId x = input("1,6");
  const ValueId half = add("half", Elementwise{Binary::kDiv}, {x, number(2)});
  add("shift", Elementwise{Binary::kAdd}, {half, weights({6})});
  EXPECT_EQ(canonical(), "weighted(scaled(input))");
  EXPECT_FALSE(graph.wires[last_wire()].scales);
  EXPECT_EQ(graph.wires[last_wire()].axes, Integers{1});
}

TEST_F(ArithmeticPass, ADifferenceKeepsTheOrderOfItsOperands) {
  const ValueId x = input("1,6");
  add("sub", Elementwise{Binary::kSub}, {add("dense", Dense{6}), x});
  EXPECT_EQ(canonical(), "sub(linear(input), input)");
  EXPECT_FALSE(last_node().commutes);
}

}  // namespace
}  // namespace shapescope::diff
