#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace shapescope {

inline constexpr int64_t kNoLeast = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kNoGreatest = std::numeric_limits<int64_t>::max();

// Inclusive. The default is every size.
struct Range {
  int64_t least = 0;
  int64_t greatest = kNoGreatest;

  static constexpr Range exactly(int64_t value) { return {value, value}; }
  static constexpr Range everything() { return {kNoLeast, kNoGreatest}; }

  constexpr bool empty() const { return least > greatest; }
  constexpr bool single() const { return least == greatest; }
  constexpr bool bounded() const { return greatest != kNoGreatest; }
  constexpr bool contains(int64_t value) const { return least <= value && value <= greatest; }
  friend constexpr bool operator==(Range, Range) = default;
};

constexpr Range intersection(Range a, Range b) {
  return {std::max(a.least, b.least), std::min(a.greatest, b.greatest)};
}
constexpr Range hull(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)}; }

}  // namespace shapescope
