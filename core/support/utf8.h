#pragma once

#include <string>
#include <string_view>

namespace shapescope {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

// Reads the character at `at` and moves past it. A byte that is no UTF-8 is one kReplacementCharacter.
char32_t next_character(std::string_view text, size_t& at);

// The start of the character that holds the byte at `at`.
size_t character_start(std::string_view text, size_t at);

std::u32string code_points(std::string_view text);

std::string to_utf8(char32_t character);

// The columns that the text takes in a terminal: two for a CJK character, none for a combining mark.
size_t display_width(std::string_view text);

}  // namespace shapescope
