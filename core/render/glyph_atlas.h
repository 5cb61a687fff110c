#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/render/font.h"

namespace shapescope::render {

class FontFaces;

// Letters drawn at the very size and place that a zoom asks for, packed into one image for a screen to copy from.
class GlyphAtlas {
 public:
  static constexpr int kSide = 1024;

  // In whole pixels.
  struct Glyph {
    int x = 0;  // in the atlas
    int y = 0;
    int width = 0;
    int height = 0;
    int left = 0;  // from the pen
    int top = 0;   // from the baseline, downwards
  };

  GlyphAtlas();
  ~GlyphAtlas();

  // For a pen that stands `fraction` of a pixel to the right of a whole one. Empty if there is no room for it.
  Glyph find(char32_t character, double size, Weight weight, double fraction);
  bool overflowed() const { return overflowed_; }
  // Those that found no room included.
  size_t glyph_count() const { return glyphs_.size(); }
  void clear();

  // White, with the letters in the alpha channel.
  const uint8_t* rgba_row(int y) const { return &rgba_[size_t{4} * kSide * y]; }
  // The first row and the number of rows that have changed since the last call.
  std::pair<int, int> take_changed_rows();

 private:
  Glyph add(char32_t character, double size, Weight weight, double fraction);

  std::unique_ptr<FontFaces> faces_;
  std::vector<uint8_t> rgba_;
  std::unordered_map<uint64_t, Glyph> glyphs_;
  int shelf_top_ = 0;
  int shelf_bottom_ = 0;
  int shelf_end_ = 0;
  int changed_from_ = kSide;
  bool overflowed_ = false;
};

}  // namespace shapescope::render
