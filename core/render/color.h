#pragma once

#include <cstdint>

namespace shapescope::render {

// sRGB. The default is fully transparent, which means "draw nothing".
struct Color {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
  uint8_t alpha = 0;

  constexpr bool visible() const { return alpha != 0; }
  bool operator==(const Color&) const = default;
};

// An opaque colour from 0xRRGGBB.
constexpr Color rgb(uint32_t hex) {
  return {static_cast<uint8_t>(hex >> 16), static_cast<uint8_t>(hex >> 8), static_cast<uint8_t>(hex), 255};
}

constexpr Color faded(Color color, double opacity) {
  color.alpha = static_cast<uint8_t>(color.alpha * opacity);
  return color;
}

// `from` at 0, `to` at 1.
constexpr Color mixed(Color from, Color to, double share) {
  const auto mix = [share](uint8_t a, uint8_t b) { return static_cast<uint8_t>(a + (b - a) * share); };
  return {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue), mix(from.alpha, to.alpha)};
}

}  // namespace shapescope::render
