#include "core/render/font.h"

#include <vector>

#include "core/render/font_faces.h"
#include "core/support/error.h"
#include "core/support/os/embedded.h"
#include "core/support/os/file.h"
#include "core/support/os/system_fonts.h"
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
    const FT_UInt glyph = FT_Get_Char_Index(face, character);
    FT_Get_Advance(face, glyph, FT_LOAD_NO_SCALE, &advance);
    if (glyph == 0 && character >= kFirstFallbackCharacter) advance = face->units_per_EM;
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
    faces_[static_cast<size_t>(weight)] = open(font_bytes(weight));
    if (face(weight) == nullptr) {
      FT_Done_FreeType(library_);
      fail("cannot read the embedded font");
    }
  }
}

FontFaces::~FontFaces() { FT_Done_FreeType(library_); }

FT_Face FontFaces::open(std::string_view bytes) {
  FT_Face opened = nullptr;
  const FT_Error error = FT_New_Memory_Face(library_, reinterpret_cast<const FT_Byte*>(bytes.data()),
                                            static_cast<FT_Long>(bytes.size()), 0, &opened);
  return error == 0 && FT_IS_SCALABLE(opened) ? opened : nullptr;
}

FT_Face FontFaces::face_for(char32_t character, Weight weight) {
  if (character < kFirstFallbackCharacter || FT_Get_Char_Index(face(weight), character) != 0) return face(weight);
  if (!fallback_) fallback_ = fallback_font().bytes.empty() ? nullptr : open(fallback_font().bytes);
  return *fallback_ != nullptr && FT_Get_Char_Index(*fallback_, character) != 0 ? *fallback_ : face(weight);
}

const FallbackFont& fallback_font() {
  static constexpr std::string_view kFileNames[] = {"NotoSansCJK-Regular.ttc", "SourceHanSans-Regular.ttc",
                                                    "wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf",
                                                    // Windows, and then macOS.
                                                    "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Arial Unicode.ttf",
                                                    "Hiragino Sans GB.ttc"};
  static std::optional<MappedFile> file;
  static const FallbackFont found = [] {
    const auto line_height = [](FT_Face face) { return 1.0 * (face->ascender - face->descender) / face->units_per_EM; };
    FontFaces faces;
    for (const std::string& path : installed_fonts(kFileNames)) {
      try {
        file.emplace(path);
      } catch (const Error&) {
        continue;
      }
      if (FT_Face face = faces.open(file->bytes()))
        return FallbackFont{file->bytes(), line_height(face) / line_height(faces.face(Weight::kRegular))};
    }
    return FallbackFont{};
  }();
  return found;
}

std::string_view font_bytes(Weight weight) {
  return find_embedded(embedded_fonts(), weight == Weight::kBold ? "bold" : "text");
}

double character_width(char32_t character, double size, Weight weight) {
  if (character < kMeasuredCharacters) return advance_table(weight)[character] * size;
  const bool is_half_width = character >= 0xFF61 && character <= 0xFFDC;
  return is_half_width ? size / 2 : size;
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
