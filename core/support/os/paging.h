#pragma once

#include <string_view>

// A browser cannot map a file. There, a large MappedFile that is opened in parts has only its two ends in memory, and
// a reader asks for any other bytes before it looks at them. Elsewhere the system does that, and these do nothing.
namespace shapescope {

#ifdef __EMSCRIPTEN__
// Any bytes may be passed, also those of no file.
void page_in(std::string_view bytes);
#else
inline void page_in(std::string_view /*bytes*/) {}
#endif

// For what may be a constant that inference reads, or weights that it does not.
inline std::string_view paged_in_if_small(std::string_view bytes) {
  constexpr size_t kMostBytes = 32 << 10;  // twice what kMaxFoldedElements take in the widest type
  if (bytes.size() <= kMostBytes) page_in(bytes);
  return bytes;
}

inline std::string_view paged_in(std::string_view bytes) {
  page_in(bytes);
  return bytes;
}

}  // namespace shapescope
