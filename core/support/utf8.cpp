#include "core/support/utf8.h"

#include <utf8proc.h>

#include <array>
#include <cassert>

namespace shapescope {

char32_t next_character(std::string_view text, size_t& at) {
  assert(at < text.size());
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                                   static_cast<utf8proc_ssize_t>(text.size() - at), &character);
  at += length > 0 ? length : 1;
  return length > 0 ? character : kReplacementCharacter;
}

size_t character_start(std::string_view text, size_t at) {
  constexpr size_t kLongestCharacter = 4;
  for (size_t back = 1; back < kLongestCharacter && back <= at; ++back) {
    size_t end = at - back;
    next_character(text, end);
    if (end > at) return at - back;
  }
  return at;
}

std::u32string code_points(std::string_view text) {
  std::u32string characters;
  for (size_t at = 0; at < text.size();) characters += next_character(text, at);
  return characters;
}

std::string to_utf8(char32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const bool valid = utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(character));
  const auto code = static_cast<utf8proc_int32_t>(valid ? character : kReplacementCharacter);
  const utf8proc_ssize_t length = utf8proc_encode_char(code, bytes.data());
  return {bytes.begin(), bytes.begin() + length};
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  for (size_t at = 0; at < text.size();) {
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(next_character(text, at)));
  }
  return width;
}

}  // namespace shapescope
