#include "core/render/glyph_atlas.h"

#include <gtest/gtest.h>

namespace shapescope::render {
namespace {

TEST(GlyphAtlas, DrawsEachLetterOnceAtItsSize) {
  GlyphAtlas atlas;
  const GlyphAtlas::Glyph letter = atlas.find(U'I', 100, Weight::kBold, 0);
  EXPECT_NEAR(letter.height, 200 * kBaselineDrop, 2);
  EXPECT_EQ(atlas.rgba_row(letter.y + 30)[4 * (letter.x + letter.width / 2) + 3], 255);
  EXPECT_EQ(atlas.take_changed_rows(), std::pair(0, letter.height));
  EXPECT_EQ(atlas.find(U'I', 100, Weight::kBold, 0.5).x, letter.x);
  EXPECT_EQ(atlas.take_changed_rows().second, 0);
}

TEST(GlyphAtlas, SaysWhenItIsFullAndStartsAfresh) {
  GlyphAtlas atlas;
  int size = 300;
  while (!atlas.overflowed() && size < 400) atlas.find(U'W', ++size, Weight::kRegular, 0);
  EXPECT_EQ(atlas.find(U'W', size, Weight::kRegular, 0).width, 0);
  atlas.clear();
  EXPECT_GT(atlas.find(U'W', size, Weight::kRegular, 0).width, 200);
}

}  // namespace
}  // namespace shapescope::render
