#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/image/image.h"

namespace shapescope {

// A grey test image that exposes one kind of fault in a resize.
struct TestPattern {
  std::string_view name;   // "zone-plate"
  std::string_view title;  // "Zone plate"
  std::string_view shows;  // one sentence on what to look for
  int side = 0;            // a size at which the fault is plain,
  int resized_side = 0;    // when resized to this
  double (*value)(int x, int y, int width, int height) = nullptr;
};

std::span<const TestPattern> all_patterns();

// By name, in any letter case. The Error lists the names.
const TestPattern& find_pattern(std::string_view name);

// One channel of uint8.
Image draw_pattern(const TestPattern& pattern, int64_t width, int64_t height);

}  // namespace shapescope
