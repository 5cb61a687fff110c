#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using InputsOutputsPass = CanonicalNet;

TEST_F(InputsOutputsPass, ThePixelScalingShowsOnlyWhenRewritten) {
  input("1,3,8,8", {.type = ElementType::kFloat32, .pixel_scaling = {0.5, -1, -1, -1}});
  add("conv", conv(2, padded(3, 1, 1)));
  EXPECT_EQ(canonical(), "linear(input)");
  EXPECT_EQ(canonical({.rewrites = true}), "linear(scaled(input))");
}

}  // namespace
}  // namespace shapescope::diff
