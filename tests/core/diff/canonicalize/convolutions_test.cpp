#include "core/ops/slice.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ConvolutionsPass = CanonicalNet;

TEST_F(ConvolutionsPass, APaddingLayerBecomesPartOfTheWindow) {
  image(4, 8, 8);
  add("pad", Pad{{0, 0, 0, 0, 1, 1, 1, 1}});
  add("conv", conv(2, padded(3, 1, 0)));
  EXPECT_EQ(canonical(), "linear(input)");
  EXPECT_EQ(last_node().spans.at(0).window.pad_before, 1);
  EXPECT_EQ(last_node().padded_by, 0);
}

TEST_F(ConvolutionsPass, APoolOverTheWholeImageIsAReduction) {
  image(4, 8, 8);
  add("pool", pool("average", padded(8, 1, 0)));
  EXPECT_EQ(canonical(), "mean(input)");
}

}  // namespace
}  // namespace shapescope::diff
