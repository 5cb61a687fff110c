#pragma once

#include <string>

namespace shapescope::figures {

// From 0: "A" to "Z", then "A2" and so on.
inline std::string letter_name(int number) {
  const std::string letter(1, static_cast<char>('A' + number % 26));
  return number < 26 ? letter : letter + std::to_string(number / 26 + 1);
}

}  // namespace shapescope::figures
