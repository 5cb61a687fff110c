#include "core/formats/common/json.h"

#include <algorithm>
#include <string>

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

// Line numbers stay the same.
std::string standard_json(std::string_view text, bool edited) {
  std::string standard;
  size_t copied = 0;
  const auto replace = [&](size_t at, size_t size, std::string_view with) {
    standard.append(text.substr(copied, at - copied)).append(with);
    copied = at + size;
  };
  size_t values = 0;
  int depth = 0;
  size_t previous = 0;  // the last place that is neither blank nor in a comment
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (letter == '/' && edited) {
      const bool block = text.substr(at).starts_with("/*");
      at = std::min(text.find(block ? "*/" : "\n", at + 2), text.size()) + (block ? 1 : 0);
      continue;
    } else if (letter == ']' || letter == '}') {
      if (edited && text[previous] == ',') replace(previous, 1, " ");
      --depth;
    } else if (!edited && (letter == '[' || letter == '{' || letter == ',')) {
      if (letter != ',' && ++depth > kMostJsonNesting) fail("its JSON is nested more than {} deep", kMostJsonNesting);
      if (++values > kMostJsonValues) fail("its JSON holds more than {} values", kMostJsonValues);
    } else if (letter == 'N' || letter == 'I' || letter == '-') {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (!text.substr(at).starts_with(word)) continue;
        replace(at, word.size(), fmt::format("\"{}\"", word));
        at = copied - 1;
        break;
      }
    }
    if (letter > ' ') previous = at;
  }
  standard.append(text.substr(copied));
  return standard;
}

}  // namespace

nlohmann::json read_json(std::string_view text, std::string_view complaint) {
  try {
    return nlohmann::json::parse(standard_json(text, /*edited=*/false));
  } catch (const nlohmann::json::exception& error) {
    fail_on_json(complaint, error);
  }
}

void read_edited_json(std::string_view text, nlohmann::json::json_sax_t& events) {
  nlohmann::json::sax_parse(standard_json(text, /*edited=*/true), &events, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
}

void fail_on_json(std::string_view complaint, const nlohmann::json::exception& error) {
  constexpr size_t kLongestCause = 200;
  // The library's message starts with a code in brackets.
  const std::string_view cause = error.what();
  fail("{}: {}", complaint, printable(cause.substr(cause.find(' ') + 1, kLongestCause)));
}

}  // namespace shapescope
