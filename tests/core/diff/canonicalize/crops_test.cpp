#include "core/ops/gather.h"
#include "core/ops/slice.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using CropsPass = CanonicalNet;

TEST_F(CropsPass, SlicesOfTwoAxesBecomeOne) {
  image(4, 8, 8);
  add("rows", Slice{{1}, {5}, {2}});
  add("columns", Slice{{0}, {3}, {3}});
  EXPECT_EQ(canonical(), "slice(input)");
  EXPECT_EQ(last_node().spans.size(), 2U);
}

TEST_F(CropsPass, AGatherOfNeighboursIsASlice) {
  const ValueId x = input("1,6");
  add("gather", Gather{{1}}, {x, indices({2, 3, 4})});
  EXPECT_EQ(canonical(), "slice(input)");
}

TEST_F(CropsPass, AnyOtherGatherKeepsItsIndices) {
  const ValueId x = input("1,6");
  add("gather", Gather{{1}}, {x, indices({4, 0, -1})});
  EXPECT_EQ(canonical(), "gather(input)");
  EXPECT_EQ(property("indices"), "4, 0, 5");
}

}  // namespace
}  // namespace shapescope::diff
