#include "core/formats/dl4j/strict_text.h"

#include <algorithm>

#include "core/support/error.h"

namespace shapescope::dl4j {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// The length of the JSON string or comment that the text starts with; 0 if it starts with neither.
size_t opaque_length(std::string_view text) {
  if (text[0] == '/') {
    const bool block = text.starts_with("/*");
    return std::min(text.find(block ? "*/" : "\n", 2), text.size() - 1) + (block ? 2 : 1);
  }
  if (text[0] != '"') return 0;
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

size_t non_number_length(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text[0] == word[0] && text.starts_with(word)) return word.size();
  }
  return 0;
}

}  // namespace

std::string_view without_wrapping(std::string_view text) {
  constexpr std::string_view kFence = "```";
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const size_t start = text.find_first_not_of(kBlanks);
  if (start == std::string_view::npos || !text.substr(start).starts_with(kFence)) return text;
  text.remove_prefix(std::min(text.find_first_of("\r\n", start), text.size()));
  return text.substr(0, text.rfind(kFence));
}

std::string strict_json(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  size_t open_comma = std::string::npos;
  while (!text.empty()) {
    const char letter = text[0];
    if ((letter == '}' || letter == ']') && open_comma != std::string::npos) strict[open_comma] = ' ';
    if (letter > ' ' && letter != '/') open_comma = letter == ',' ? strict.size() : std::string::npos;
    const size_t non_number = non_number_length(text);
    const std::string_view piece = text.substr(0, std::max({opaque_length(text), non_number, size_t{1}}));
    if (non_number > 0) strict += '"';
    strict += piece;
    if (non_number > 0) strict += '"';
    text.remove_prefix(piece.size());
  }
  return strict;
}

std::string strict_yaml(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string strict;
  bool indenting = true;
  bool after_tab = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (letter == '\r' && text.substr(at + 1).starts_with('\n')) continue;
    if (letter == '\r') letter = '\n';
    if (text.substr(at).starts_with(kNoBreakSpace) && (indenting || strict.back() == ':' || strict.back() == '-')) {
      letter = ' ';
      ++at;
    }
    const bool blank = kBlanks.find(letter) != std::string_view::npos;
    if (indenting && after_tab && !blank && letter != '#') {
      fail("line {} is indented with a tab, but YAML allows only spaces", std::ranges::count(strict, '\n') + 1);
    }
    after_tab = letter == '\t' || (after_tab && letter != '\n');
    indenting = letter == '\n' || (indenting && blank);
    strict += indenting && letter == '\t' ? ' ' : letter;
  }
  return strict;
}

}  // namespace shapescope::dl4j
