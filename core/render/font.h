#pragma once

#include <string>
#include <string_view>

// Text in the embedded Inter fonts. A size is the height of the em square, as in SVG. Safe on any thread.
namespace shapescope::render {

enum class Weight { kRegular, kBold };

// How far below the middle of a line of text its baseline lies, in ems: half the height of a capital.
inline constexpr double kBaselineDrop = 0.364;

// "text" or "bold", as in embedded_fonts().
std::string_view font_bytes(Weight weight);

// The letters that Korean syllables are made of.
inline constexpr char32_t kFirstFallbackCharacter = 0x1100;

// Inter has no Chinese, Japanese or Korean, so those come from an installed font. It is looked for at the first call.
struct FallbackFont {
  std::string_view bytes;  // empty if none is installed
  double line_height = 1;  // relative to Inter's
};
const FallbackFont& fallback_font();

double character_width(char32_t character, double size, Weight weight);

double text_width(std::string_view text, double size, Weight weight = Weight::kRegular);

// The text if it fits, else its two ends around an ellipsis.
std::string shortened(std::string_view text, double width, double size, Weight weight = Weight::kRegular);

}  // namespace shapescope::render
