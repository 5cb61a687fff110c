#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using RollingPass = CanonicalNet;

TEST_F(RollingPass, TheSameLayerOnEachFrameIsOneOnlyWhenRewritten) {
  const ValueId x = input("1,2,6");
  const ValueId shared = weights({6, 4});
  ValueIds results;
  for (const int64_t frame : {0, 1}) {
    const ValueId cut = add(fmt::format("frame{}", frame), Gather{{1}}, {x, indices({frame})});
    results.push_back(add(fmt::format("dense{}", frame), MatMul{}, {cut, shared}));
  }
  add("joined", Concat{1}, results);
  EXPECT_EQ(canonical(), "concatenation(linear(slice(input)), linear(slice(input)))");
  canonical({.rewrites = true});
  EXPECT_EQ(last_node().kind, CanonicalNode::Kind::kLinear);
  EXPECT_EQ(graph.source_of(last_node().operands[0]).kind, CanonicalNode::Kind::kInput);
}

}  // namespace
}  // namespace shapescope::diff
