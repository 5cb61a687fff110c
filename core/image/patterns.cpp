#include "core/image/patterns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

double from_middle(int x, int y, int width, int height) {
  return std::hypot(x - (width - 1) / 2.0, y - (height - 1) / 2.0);
}

constexpr auto kPatterns = std::to_array<TestPattern>({
    {.name = "checkerboard",
     .title = "Checkerboard",
     .shows = "Should shrink to an even grey. Any pattern in the result is aliasing.",
     .side = 64,
     .resized_side = 27,
     .value = [](int x, int y, int, int) { return (x + y) % 2 * 255.0; }},
    // On grey, so that negative lobes are not saturated away.
    {.name = "impulse",
     .title = "Impulse",
     .shows = "One bright pixel. Enlarged, it is a picture of the kernel.",
     .side = 9,
     .resized_side = 45,
     .value = [](int x, int y, int width, int height) { return x == width / 2 && y == height / 2 ? 255.0 : 64.0; }},
    {.name = "ramp",
     .title = "Ramp",
     .shows = "Should stay evenly stepped. Shows shifts, and what happens at the border.",
     .side = 6,
     .resized_side = 15,
     .value = [](int x, int, int width, int) { return 255.0 * x / std::max(width - 1, 1); }},
    {.name = "ring",
     .title = "Thin ring",
     .shows = "Breaks into dots when shrunk without antialiasing.",
     .side = 128,
     .resized_side = 24,
     .value =
         [](int x, int y, int width, int height) {
           const double off = std::abs(from_middle(x, y, width, height) - 0.39 * std::min(width, height));
           return 255 * std::clamp(1.25 - off, 0.0, 1.0);
         }},
    // The waves reach two pixels in length at the middle of the longer side's edge.
    {.name = "zone-plate",
     .title = "Zone plate",
     .shows = "Every frequency at once. Rings away from the middle of the result are aliasing.",
     .side = 384,
     .resized_side = 128,
     .value =
         [](int x, int y, int width, int height) {
           const double radius = from_middle(x, y, width, height);
           return 127.5 + 127.5 * std::cos(std::numbers::pi * radius * radius / std::max(width, height));
         }},
    {.name = "numbers",
     .title = "Numbered grid",
     .shows = "Each pixel's value numbers it, so results can be checked by hand.",
     .side = 4,
     .resized_side = 6,
     .value =
         [](int x, int y, int width, int height) {
           const int64_t count = int64_t{width} * height;
           const int64_t step = count <= 25 ? 10 : std::max<int64_t>(255 / count, 1);
           return static_cast<double>((int64_t{y} * width + x + 1) * step % 256);
         }},
});

}  // namespace

std::span<const TestPattern> all_patterns() { return kPatterns; }

const TestPattern& find_pattern(std::string_view name) {
  std::vector<std::string> names;
  for (const TestPattern& pattern : kPatterns) {
    if (pattern.name == lower_case(name)) return pattern;
    names.emplace_back(pattern.name);
  }
  fail("there is no pattern '{}'; the patterns are {}", printable(name), join(names, ", "));
}

Image draw_pattern(const TestPattern& pattern, int64_t width, int64_t height) {
  Image image(width, height, 1, ElementType::kUint8);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) image.set(x, y, 0, pattern.value(x, y, image.width(), image.height()));
  }
  return image;
}

}  // namespace shapescope
