#include "core/render/font.h"

#include <vector>

#include "core/render/font_faces.h"
#include "core/support/error.h"
#include "core/support/os/embedded.h"
#include "core/support/utf8.h"
#include FT_ADVANCES_H

namespace shapescope::render {
namespace {

// Inter has next to nothing past the arrows and mathematical signs; other scripts count as one em a character.
constexpr char32_t kMeasuredCharacters = 0x2700;

std::vector<float> advances_in_ems(FT_Face face) {
  std::vector<float> advances(kMeasuredCharacters);
  for (char32_t character = 0; character < kMeasuredCharacters; ++character) {
    FT_Fixed advance = 0;
    FT_Get_Advance(face, FT_Get_Char_Index(face, character), FT_LOAD_NO_SCALE, &advance);
    advances[character] = static_cast<float>(advance) / face->units_per_EM;
  }
  return advances;
}

const std::vector<float>& advance_table(Weight weight) {
  static const auto tables = [] {
    const FontFaces faces;
    return std::array{advances_in_ems(faces.face(Weight::kRegular)), advances_in_ems(faces.face(Weight::kBold))};
  }();
  return tables[static_cast<size_t>(weight)];
}

}  // namespace

FontFaces::FontFaces() {
  if (FT_Init_FreeType(&library_) != 0) fail("cannot start FreeType");
  for (const Weight weight : {Weight::kRegular, Weight::kBold}) {
    const std::string_view bytes = font_bytes(weight);
    if (FT_New_Memory_Face(library_, reinterpret_cast<const FT_Byte*>(bytes.data()), static_cast<FT_Long>(bytes.size()),
                           0, &faces_[static_cast<size_t>(weight)]) != 0) {
      FT_Done_FreeType(library_);
      fail("cannot read the embedded font");
    }
  }
}

FontFaces::~FontFaces() { FT_Done_FreeType(library_); }

std::string_view font_bytes(Weight weight) {
  return find_embedded(embedded_fonts(), weight == Weight::kBold ? "bold" : "text");
}

double character_width(char32_t character, double size, Weight weight) {
  return character < kMeasuredCharacters ? advance_table(weight)[character] * size : size;
}

double text_width(std::string_view text, double size, Weight weight) {
  double width = 0;
  for (size_t at = 0; at < text.size();) width += character_width(next_character(text, at), size, weight);
  return width;
}

std::string shortened(std::string_view text, double width, double size, Weight weight) {
  constexpr double kRoundingSlack = 0.01;
  if (text_width(text, size, weight) <= width + kRoundingSlack) return std::string(text);
  double room = width - text_width("…", size, weight);
  size_t head = 0;
  size_t tail = text.size();
  // The end goes first: it is what tells "encoder.layer.3" from "encoder.layer.4".
  for (bool from_end = true; head < tail; from_end = !from_end) {
    const size_t start = from_end ? character_start(text, tail - 1) : head;
    size_t end = start;
    room -= character_width(next_character(text, end), size, weight);
    if (room < 0) break;
    (from_end ? tail : head) = from_end ? start : end;
  }
  return std::string(text.substr(0, head)) + "…" + std::string(text.substr(tail));
}

}  // namespace shapescope::render
