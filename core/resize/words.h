#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/resize/policy.h"

namespace shapescope::resize {

// The plain flags take the values up to these.
inline constexpr Kernel kLastPlainKernel = Kernel::kLanczos;
inline constexpr Sampling kLastPlainSampling = Sampling::kAlignCorners;
inline constexpr Border kLastPlainBorder = Border::kReflect101;

// The words of the plain flags: "bilinear", "top-left", "replicate".
std::string_view flag_word(Kernel kernel);
std::string_view flag_word(Sampling sampling);
std::string_view flag_word(Border border);

// One word for each value that a plain flag takes.
std::vector<std::string> interpolation_words();
std::vector<std::string> sampling_words();
std::vector<std::string> border_words();

// Each reads those words, and the libraries' words for the same thing: "bicubic", "half_pixel", "BORDER_REFLECT_101".
// The Error lists ours.
Kernel parse_interpolation(std::string_view word);
Sampling parse_sampling(std::string_view word);
Border parse_border(std::string_view word);
std::optional<Sampling> find_sampling(std::string_view word);

// Such words and "antialias" in any order: "bicubic, half_pixel, antialias". Refuses two values for one field.
Policy parse_plain_policy(std::string_view text);

// A word as code spells it, in our spelling: "cv2.INTER_NEAREST_EXACT" gives "inter-nearest-exact", and
// "align_corners=True" gives "align-corners". A switch that is off gives "no-align-corners".
std::string normalized_word(std::string_view word);

}  // namespace shapescope::resize
