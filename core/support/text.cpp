#include "core/support/text.h"

#include <fmt/core.h>

#include <fast_float/fast_float.h>
#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "core/support/ranges.h"
#include "core/support/utf8.h"

namespace shapescope {
namespace {

auto number_from_chars(const char* first, const char* end, int64_t& value) {
  return std::from_chars(first, end, value);
}

// The libc++ of Emscripten and of Apple has no from_chars for reals.
auto number_from_chars(const char* first, const char* end, double& value) {
  return fast_float::from_chars(first, end, value);
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = number_from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// The length of the well-formed, visible character that starts the text, or 0.
size_t visible_length(std::string_view text) {
  if (text[0] >= ' ' && text[0] <= '~') return 1;
  size_t length = 0;
  const char32_t code = next_character(text, length);
  const bool is_control = length == 1 || code < 0xA0;
  const bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;
  return is_control || reorders_text || forbidden_in_xml ? 0 : length;
}

std::string with_unit(double amount, double step, std::initializer_list<std::string_view> units) {
  const std::string_view* unit = units.begin();
  for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= step;
  return fmt::format("{:.3g}{}", amount, *unit);
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string_view unbracketed(std::string_view text) {
  text = trimmed(text);
  const bool enclosed =
      (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
  return enclosed ? trimmed(text.substr(1, text.size() - 2)) : text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) result += separator;
    result += pieces[i];
  }
  return result;
}

std::optional<int64_t> parse_integer(std::string_view text) { return parse_number<int64_t>(text); }

std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const size_t length = visible_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string short_count(double count) { return with_unit(count, 1000, {"", " k", " M", " G", " T", " P"}); }

std::string short_bytes(double bytes) { return with_unit(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB"}); }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return ranges::find(words, word) != words.end();
}

}  // namespace shapescope
