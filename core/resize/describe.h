#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/resize/policy.h"

namespace shapescope::resize {

struct Field {
  std::string name;    // "Antialiasing"
  std::string value;   // in words
  bool quirk = false;  // no plain flag gives this value
};

// The fields that bear on this policy's result, the weightiest first.
std::vector<Field> fields_of(const Policy& policy);

struct Difference {
  std::string name;
  std::string a;
  std::string b;
};

// The fields that bear on both and differ, the weightiest first.
std::vector<Difference> differences(const Policy& a, const Policy& b);

// The words of the plain flags: "bilinear", "top-left", "replicate".
std::string_view flag_word(Kernel kernel);
std::string_view flag_word(Sampling sampling);
std::string_view flag_word(Border border);

// The words that each plain flag takes.
std::vector<std::string> interpolation_words();
std::vector<std::string> sampling_words();
std::vector<std::string> border_words();

// Each reads a word that its plain flag takes, in any letter case. The Error lists them.
Kernel parse_interpolation(std::string_view word);
Sampling parse_sampling(std::string_view word);
Border parse_border(std::string_view word);

}  // namespace shapescope::resize
