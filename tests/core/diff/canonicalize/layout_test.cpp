#include "core/ops/reshape.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using LayoutPass = CanonicalNet;

TEST_F(LayoutPass, TransposesAndReshapesLieOnTheWire) {
  input("2,3,4");
  add("transpose", Transpose{{0, 2, 1}});
  add("flatten", Flatten{});
  EXPECT_EQ(canonical(), "regrouped(permuted(input))");
}

TEST_F(LayoutPass, DepthToSpaceIsATransposeBetweenReshapes) {
  image(8, 3, 3);
  add("shuffle", BlockShuffle{.block = 2});
  EXPECT_EQ(canonical(), "regrouped(permuted(regrouped(input)))");
}

}  // namespace
}  // namespace shapescope::diff
