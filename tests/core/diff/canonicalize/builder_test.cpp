#include "core/diff/canonicalize/builder.h"

#include <gtest/gtest.h>

namespace shapescope::diff {
namespace {

class GraphBuilderTest : public testing::Test {
 protected:
  GraphBuilderTest() { builder.set_layer(0); }

  Model model{.layers = {Layer{}}};
  GraphBuilder builder{model};
  WireId input = builder.add({.kind = CanonicalNode::Kind::kInput}, Integers{2, 3, 4});
};

TEST_F(GraphBuilderTest, WhatChangesNothingAddsNoWire) {
  EXPECT_EQ(builder.regroup(input, Integers{2, 3, 4}), input);
  EXPECT_EQ(builder.permute(input, {0, 1, 2}), input);
  EXPECT_EQ(builder.apply(input, {}), input);
}

TEST_F(GraphBuilderTest, ScalingsComeOffAsOneAndTransposesStay) {
  const WireId wire = builder.apply(builder.permute(builder.apply(input, {2, 1}), {2, 0, 1}), {3});
  const auto [bare, taken] = builder.without_last_affine(wire);
  EXPECT_EQ(taken.affine.scale, 6);
  EXPECT_EQ(taken.affine.shift, 3);
  EXPECT_EQ(builder.known_sizes(bare), (Integers{4, 2, 3}));
  EXPECT_EQ(builder.graph().wires[bare].parent, input);
}

}  // namespace
}  // namespace shapescope::diff
