#pragma once

#include <random>
#include <vector>

#include "core/resize/presets.h"
#include "core/resize/run.h"

namespace shapescope::resize::test {

inline Image image_of(int width, int height, const std::vector<double>& values,
                      ElementType type = ElementType::kUint8) {
  const int channels = static_cast<int>(values.size()) / (width * height);
  Image image(width, height, channels, type);
  for (int i = 0; i < std::ssize(values); ++i) {
    image.set(i / channels % width, i / channels / width, i % channels, values[i]);
  }
  return image;
}

inline std::vector<double> values_of(const Image& image) {
  std::vector<double> values;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int c = 0; c < image.channels(); ++c) values.push_back(image.at(x, y, c));
    }
  }
  return values;
}

// A third of the integers saturate, so that overshoot and extreme alpha are common.
inline Image noise(const Format& format, unsigned seed = 1) {
  std::mt19937 random(seed);
  const double range = is_float(format.type) ? 2 : 1.5 * (1 << bits_of(format.type));
  const double middle = is_unsigned(format.type) ? range / 3 : 0;
  std::vector<double> values(static_cast<size_t>(format.size.width) * format.size.height * format.channels);
  for (double& value : values) value = middle + range * (static_cast<double>(random()) / std::mt19937::max() - 0.5);
  return image_of(format.size.width, format.size.height, values, format.type);
}

inline Image resized(const Image& source, const Policy& policy, const Target& target) {
  return run(make_plan(policy, format_of(source), target), source);
}

inline Image resized(const Image& source, std::string_view preset, const Target& target) {
  return resized(source, parse_preset(preset).policy, target);
}

}  // namespace shapescope::resize::test
