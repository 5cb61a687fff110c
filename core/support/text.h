#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shapescope {

// ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

// Trimmed, and without the square or round brackets around it.
std::string_view unbracketed(std::string_view text);

// Every occurrence of `from`, which is not empty, becomes `to`.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Keeps empty pieces, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator);

// The whole text as a number, spaces around it aside.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

// Text from a file, safe for a terminal or a label: control characters and broken UTF-8 become escapes like \x1b.
std::string printable(std::string_view text);

// "1 layer", "2 layers".
std::string counted(int64_t count, std::string_view noun);

// Three significant digits: "25.6 M", "98.1 MiB".
std::string short_count(double count);
std::string short_bytes(double bytes);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

}  // namespace shapescope
