#pragma once

#include <variant>

#include "core/image/image.h"
#include "core/resize/policy.h"

namespace shapescope::resize {

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

struct Scale {
  double x = 1;
  double y = 1;
  bool operator==(const Scale&) const = default;
};

// Some libraries sample differently when given a scale than when given the size that it leads to.
using Target = std::variant<Size, Scale>;

// An image without its pixels.
struct Format {
  Size size;
  int channels = 1;
  ElementType type = ElementType::kUint8;
  bool operator==(const Format&) const = default;
};

Format format_of(const Image& image);

// A whole number, which may be 0 or past any limit.
double scaled_length(const Policy& policy, int length, double scale);

// Throws Error if a side would be empty or past the limit.
Size output_size(const Policy& policy, Size source, const Target& target);

}  // namespace shapescope::resize
