#include <gtest/gtest.h>

#include "core/figures/scene/blocks_scene.h"
#include "tests/core/figures/sketch.h"

namespace shapescope::figures {
namespace {

TEST(Blocks, SidesFollowHeightWidthAndChannels) {
  const Inference inference = test::residual_net(1, "1,3,64,32");
  const auto scene = std::static_pointer_cast<const BlocksScene>(test::scene_of(inference, SceneKind::kBlocks, true));
  const auto sides = [&](size_t block) {
    return BlocksScene::sides_of(inference, scene->blocks[block], scene->scale_in(inference));
  };
  EXPECT_GT(sides(0).height, sides(0).depth);
  EXPECT_LT(sides(1).height, sides(0).height);
  EXPECT_LT(sides(1).depth, sides(0).depth);
  EXPECT_GT(sides(1).thickness, sides(0).thickness);
}

TEST(Blocks, FusesActivationsAndArchesSkips) {
  const auto scene =
      std::static_pointer_cast<const BlocksScene>(test::scene_of(test::residual_net(1), SceneKind::kBlocks, true));
  ASSERT_EQ(scene->blocks.size(), 4U);  // x, stem, conv with relu, add
  EXPECT_EQ(scene->blocks[2].fused.size(), 1U);
  ASSERT_EQ(scene->skips.size(), 1U);
  EXPECT_EQ(scene->skips[0].from, 1);
  EXPECT_EQ(scene->skips[0].to, 3);
}

TEST(Blocks, WrapsIntoRowsWithoutOverlap) {
  const Inference inference = test::residual_net(12);
  const auto outline = std::make_shared<const Outline>(outline_of(*inference.model));
  const BlocksScene scene(inference, {SceneKind::kBlocks, outline, uniform_folding(*outline, true), 600}, {});
  EXPECT_LE(scene.bounds.width, 600);
  for (size_t a = 0; a < scene.blocks.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      EXPECT_FALSE(scene.places[scene.blocks[a].node].touches(scene.places[scene.blocks[b].node])) << a << " " << b;
    }
  }
}

}  // namespace
}  // namespace shapescope::figures
