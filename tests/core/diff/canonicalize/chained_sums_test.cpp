#include "core/ops/linear.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ChainedSumsPass = CanonicalNet;

TEST_F(ChainedSumsPass, AChainIsOneNodeOnlyWhenRewritten) {
  const ValueId x = input("1,6");
  const ValueId dense = add("dense", Dense{6});
  const ValueId first = add("first", Elementwise{Binary::kAdd}, {x, dense});
  add("second", Elementwise{Binary::kAdd}, {first, input("1,6")});
  EXPECT_EQ(canonical(), "add(add(input, linear(input)), input)");
  EXPECT_EQ(canonical({.rewrites = true}), "add(input, input, linear(input))");
  EXPECT_TRUE(graph.rewritten);
}

}  // namespace
}  // namespace shapescope::diff
