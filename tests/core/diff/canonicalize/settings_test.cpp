#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using SettingsPass = CanonicalNet;

TEST_F(SettingsPass, ALayerWithoutANodeLeavesItsSettingsWithTheNodeBefore) {
  input("1,6");
  add("dense", Dense{3});
  add("identity", Map{Unary::kIdentity});
  state("mode", "mode", "strict");
  EXPECT_EQ(canonical(), "linear(input)");
  const Stated& stated = graph.stated[graph.wires[last_wire()].node].at(1);
  EXPECT_EQ(stated.layer, 1);
  EXPECT_EQ(stated.settings.at(0).value, "strict");
}

}  // namespace
}  // namespace shapescope::diff
