#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using LivenessPass = CanonicalNet;

TEST_F(LivenessPass, WhatReachesNoOutputIsNeitherLiveNorAReader) {
  const ValueId x = input("1,6");
  add("unused", Dense{2});
  add("used", Dense{3}, {x});
  canonical();
  EXPECT_EQ(graph.live, (std::vector<NodeId>{0, 2, 3}));
  EXPECT_EQ(graph.readers[0], std::vector<NodeId>{2});
}

}  // namespace
}  // namespace shapescope::diff
