#include "core/ops/reduce.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using FormulasPass = CanonicalNet;

TEST_F(FormulasPass, AProductWithItsOwnSigmoidIsSilu) {
  const ValueId x = input("1,6");
  add("product", Elementwise{Binary::kMul}, {x, add("sigmoid", Map{Unary::kSigmoid})});
  EXPECT_EQ(canonical(), "silu(input)");
}

TEST_F(FormulasPass, ADivisionByTheLengthIsANormalization) {
  const ValueId x = input("1,6");
  add("unit", Elementwise{Binary::kDiv}, {x, add("length", Reduce{ReduceFunction::kL2, {1}})});
  EXPECT_EQ(canonical(), "l2 normalization(input)");
}

}  // namespace
}  // namespace shapescope::diff
