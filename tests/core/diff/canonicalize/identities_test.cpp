#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using IdentitiesPass = CanonicalNet;

TEST_F(IdentitiesPass, DropoutAndACastBetweenFloatsLeaveNothing) {
  input("1,6");
  add("dropout", Map{Unary::kDropout});
  add("cast", Cast{ElementType::kFloat16});
  EXPECT_EQ(canonical(), "input");
  EXPECT_TRUE(graph.coarse);
}

TEST_F(IdentitiesPass, ACastToWholeNumbersStays) {
  input("1,6");
  add("cast", Cast{ElementType::kInt32});
  EXPECT_EQ(canonical(), "cast(input)");
}

}  // namespace
}  // namespace shapescope::diff
