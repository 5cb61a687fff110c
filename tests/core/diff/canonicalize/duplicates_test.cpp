#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using DuplicatesPass = CanonicalNet;

TEST_F(DuplicatesPass, AStepWithoutWeightsIsComputedOnce) {
  const ValueId x = input("1,6");
  const ValueId first = add("first", Map{Unary::kTanh}, {x});
  add("joined", Concat{1}, {first, add("second", Map{Unary::kTanh}, {x})});
  canonical();
  EXPECT_EQ(last_node().operands.at(0), last_node().operands.at(1));
}

TEST_F(DuplicatesPass, LayersWithWeightsStayApart) {
  const ValueId x = input("1,6");
  const ValueId first = add("first", Dense{3}, {x});
  add("joined", Concat{1}, {first, add("second", Dense{3}, {x})});
  canonical();
  EXPECT_NE(last_node().operands.at(0), last_node().operands.at(1));
}

}  // namespace
}  // namespace shapescope::diff
