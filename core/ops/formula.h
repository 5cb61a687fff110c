#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace shapescope {

// Removes and returns the name or number that a formula begins with, or else its first character.
inline std::string_view take_formula_word(std::string_view& formula) {
  const auto in_name = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  const std::string_view word =
      formula.substr(0, std::max<size_t>(std::ranges::find_if_not(formula, in_name) - formula.begin(), 1));
  formula.remove_prefix(word.size());
  return word;
}

}  // namespace shapescope
