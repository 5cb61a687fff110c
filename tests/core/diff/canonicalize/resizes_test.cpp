#include "core/ops/resize.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

using ResizesPass = CanonicalNet;

TEST_F(ResizesPass, OneForEachAxisBecomesOneIfTheySampleAlike) {
  image(4, 8, 8);
  add("rows", Resize{.sizes = {16}, .axes = {2}});
  add("columns", Resize{.sizes = {16}, .axes = {3}});
  EXPECT_EQ(canonical(), "resize(input)");
}

TEST_F(ResizesPass, OtherMethodsStayApart) {
  image(4, 8, 8);
  add("rows", Resize{.sizes = {16}, .axes = {2}});
  add("columns", Resize{.sizes = {16}, .axes = {3}, .method = ResizeMethod::kLinear});
  EXPECT_EQ(canonical(), "resize(resize(input))");
}

}  // namespace
}  // namespace shapescope::diff
