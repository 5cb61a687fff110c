#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ActivationsPass = CanonicalNet;

TEST_F(ActivationsPass, AScalingLiesOnTheWire) {
  input("1,6");
  add("scale", Map{Unary::kScale, 2});
  EXPECT_EQ(canonical(), "scaled(input)");
  EXPECT_EQ(graph.wires[last_wire()].affine.scale, 2);
}

TEST_F(ActivationsPass, ACurveTakesInTheScalingsOnBothSides) {
  input("1,6");
  add("before", Map{Unary::kScale, 2});
  add("tanh", Map{Unary::kTanh});
  add("after", Map{Unary::kScale, 3});
  canonical();
  const Curve curve = last_node().curve.value();
  EXPECT_EQ(curve.before.scale, 2);
  EXPECT_EQ(curve.after.scale, 3);
  EXPECT_TRUE(graph.wires[last_wire()].affine.is_identity());
}

}  // namespace
}  // namespace shapescope::diff
