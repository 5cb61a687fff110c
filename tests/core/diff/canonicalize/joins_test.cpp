#include "core/ops/join.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using JoinsPass = CanonicalNet;

TEST_F(JoinsPass, AConcatenationKnowsWhereItsConstantsStand) {
  const ValueId x = input("1,6");
  add("joined", Concat{1}, {weights({1, 2}), x});
  EXPECT_EQ(canonical(), "concatenation(input)");
  EXPECT_EQ(property("places of constant parts"), "0");
}

TEST_F(JoinsPass, ATileStatesItsRepeats) {
  input("2,3");
  add("tile", Tile{{1, 4}});
  EXPECT_EQ(canonical(), "repeat(input)");
  EXPECT_EQ(property("repeats"), "4");
}

}  // namespace
}  // namespace shapescope::diff
