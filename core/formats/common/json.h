#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

// JSON as Python and Java write it: a bare NaN or Infinity is read as text.
namespace shapescope {

inline constexpr size_t kMostJsonValues = 8'000'000;
inline constexpr int kMostJsonNesting = 256;

// Throws Error past the limits, and for bad syntax, where the message is `complaint` and the cause.
nlohmann::json read_json(std::string_view text, std::string_view complaint);

// Also takes comments and trailing commas. `events` builds its own tree, and sets its own limits.
void read_edited_json(std::string_view text, nlohmann::json::json_sax_t& events);

[[noreturn]] void fail_on_json(std::string_view complaint, const nlohmann::json::exception& error);

}  // namespace shapescope
