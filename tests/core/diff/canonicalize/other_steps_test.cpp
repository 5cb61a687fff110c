#include "core/ops/pattern.h"
#include "core/ops/source.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using OtherStepsPass = CanonicalNet;

TEST_F(OtherStepsPass, AStepWithoutAPassKeepsItsParameters) {
  input("1,6");
  add("top", Pattern{.function = "whiten", .signature = "[N, C] -> [N, C]"});
  EXPECT_EQ(canonical(), "whiten(input)");
  EXPECT_EQ(property("input 1"), "computed");
  EXPECT_TRUE(last_node().opaque);
}

TEST_F(OtherStepsPass, AnUnknownOperatorCannotBeCompared) {
  input("1,6");
  add("custom", Unknown{});
  canonical();
  EXPECT_EQ(last_node().kind, CanonicalNode::Kind::kUnknown);
}

}  // namespace
}  // namespace shapescope::diff
