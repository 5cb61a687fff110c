#include "core/image/pixels.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

namespace shapescope {
namespace {

size_t element_bytes(const Image& image) { return static_cast<size_t>(bits_of(image.type())) / 8; }

}  // namespace

void read_row(const Image& image, int x, int y, std::span<float> values) {
  const size_t first = static_cast<size_t>(x) * image.channels();
  switch (image.type()) {
    case ElementType::kUint8:
      std::copy_n(image.row<uint8_t>(y) + first, values.size(), values.data());
      break;
    case ElementType::kUint16:
      std::copy_n(image.row<uint16_t>(y) + first, values.size(), values.data());
      break;
    case ElementType::kInt16:
      std::copy_n(image.row<int16_t>(y) + first, values.size(), values.data());
      break;
    case ElementType::kFloat16:
      std::ranges::transform(std::span(image.row<uint16_t>(y) + first, values.size()), values.data(), half_to_float);
      break;
    default:
      std::copy_n(image.row<float>(y) + first, values.size(), values.data());
  }
}

Image converted(const Image& image, ElementType type) {
  Image result(image.width(), image.height(), image.channels(), type);
  std::vector<float> values(static_cast<size_t>(image.width()) * image.channels());
  for (int y = 0; y < image.height(); ++y) {
    read_row(image, 0, y, values);
    const float* value = values.data();
    for (int x = 0; x < image.width(); ++x) {
      for (int c = 0; c < image.channels(); ++c) result.set(x, y, c, *value++);
    }
  }
  return result;
}

Image with_channels(const Image& image, std::span<const int> channels) {
  Image result(image.width(), image.height(), static_cast<int64_t>(channels.size()), image.type());
  const size_t size = element_bytes(image);
  std::byte* to = result.data();
  const std::byte* end = image.data() + image.byte_count();
  for (const std::byte* pixel = image.data(); pixel != end; pixel += size * image.channels()) {
    for (const int channel : channels) to = std::copy_n(pixel + size * channel, size, to);
  }
  return result;
}

Image oriented(const Image& image, int orientation) {
  // Bands of rows keep a transposed photograph's reads and writes in the cache.
  constexpr int kBand = 32;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const int width = image.width();
  const int height = image.height();
  Image result(transposed ? height : width, transposed ? width : height, image.channels(), image.type());
  const size_t size = element_bytes(image) * image.channels();
  const auto move_pixels = [&](auto pixel_size) {
    for (int top = 0; top < height; top += kBand) {
      for (int x = 0; x < width; ++x) {
        const int column = from_right ? width - 1 - x : x;
        for (int y = top; y < std::min(top + kBand, height); ++y) {
          const int row = from_bottom ? height - 1 - y : y;
          std::byte* to = result.row<std::byte>(transposed ? column : row) + pixel_size * (transposed ? row : column);
          std::memcpy(to, image.row<std::byte>(y) + pixel_size * x, pixel_size);
        }
      }
    }
  };
  // A size that the compiler knows saves a call for each pixel of a photograph.
  size == 3 ? move_pixels(std::integral_constant<size_t, 3>()) : move_pixels(size);
  return result;
}

Image inverted_inks_to_rgb(const Image& inks) {
  Image rgb(inks.width(), inks.height(), 3, ElementType::kUint8);
  const auto* from = inks.row<uint8_t>(0);
  auto* to = rgb.row<uint8_t>(0);
  for (size_t i = 0; i < rgb.byte_count() / 3; ++i) {
    for (size_t c = 0; c < 3; ++c) to[3 * i + c] = (from[4 * i + c] * from[4 * i + 3] + 127) / 255;
  }
  return rgb;
}

bool identical(const Image& a, const Image& b) {
  return a.width() == b.width() && a.height() == b.height() && a.channels() == b.channels() && a.type() == b.type() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.byte_count()) == 0);
}

}  // namespace shapescope
