#include "core/ops/reduce.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ReductionsPass = CanonicalNet;

TEST_F(ReductionsPass, TwoOfOneKindBecomeOne) {
  image(4, 8, 8);
  add("rows", Reduce{ReduceFunction::kMean, {2}});
  add("columns", Reduce{ReduceFunction::kMean, {3}});
  EXPECT_EQ(canonical(), "mean(input)");
  EXPECT_EQ(last_node().along.at(0).axes, (Integers{2, 3}));
}

TEST_F(ReductionsPass, TwoOfDifferentKindsStay) {
  image(4, 8, 8);
  add("rows", Reduce{ReduceFunction::kMean, {2}});
  add("columns", Reduce{ReduceFunction::kMax, {3}});
  EXPECT_EQ(canonical(), "max(mean(input))");
}

}  // namespace
}  // namespace shapescope::diff
