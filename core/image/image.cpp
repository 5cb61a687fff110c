#include "core/image/image.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

template <typename T>
T round_into(double value) {
  if (std::isnan(value)) return 0;
  return static_cast<T>(
      std::clamp<double>(std::floor(value + 0.5), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

}  // namespace

void check_image_size(int64_t width, int64_t height, int64_t channels, ElementType type) {
  if (width < 1 || height < 1) fail("an image of {}x{} has no pixels; each side must be at least 1", width, height);
  if (channels < 1) fail("an image needs at least one channel");
  if (std::max({width, height, channels}) > kMaxImageSide) {
    fail("an image of {}x{} with {} is past the limit of {} a side", width, height, counted(channels, "channel"),
         kMaxImageSide);
  }
  const double bytes = static_cast<double>(width * height * channels) * bits_of(type) / 8;
  if (bytes > kMaxImageBytes) {
    fail("an image of {}x{} needs {}, past the limit of {}", width, height, short_bytes(bytes),
         short_bytes(kMaxImageBytes));
  }
}

void Image::set_format(int64_t width, int64_t height, int64_t channels, ElementType type) {
  check_image_size(width, height, channels, type);
  width_ = static_cast<int>(width);
  height_ = static_cast<int>(height);
  channels_ = static_cast<int>(channels);
  type_ = type;
  row_bytes_ = static_cast<size_t>(width * channels * bits_of(type) / 8);
}

Image::Image(int64_t width, int64_t height, int64_t channels, ElementType type) {
  set_format(width, height, channels, type);
  pixels_ = {new std::byte[byte_count() + kSlack], [](const std::byte* pixels) { delete[] pixels; }};
  std::memset(data() + byte_count(), 0, kSlack);
}

Image Image::borrowed(const void* pixels, int64_t width, int64_t height, int64_t channels, ElementType type) {
  constexpr uintptr_t kLeastPageBytes = 4096;
  Image image;
  image.set_format(width, height, channels, type);
  image.pixels_ = {static_cast<std::byte*>(const_cast<void*>(pixels)), [](const std::byte* /*pixels*/) {}};
  const uintptr_t last = reinterpret_cast<uintptr_t>(pixels) + image.byte_count() - 1;
  return last % kLeastPageBytes + kSlack < kLeastPageBytes ? std::move(image) : image.clone();
}

Image Image::clone() const {
  if (empty()) return {};
  Image copy(width_, height_, channels_, type_);
  std::memcpy(copy.data(), data(), byte_count());
  return copy;
}

double Image::at(int x, int y, int channel) const {
  const size_t i = static_cast<size_t>(x) * channels_ + channel;
  switch (type_) {
    case ElementType::kUint8:
      return row<uint8_t>(y)[i];
    case ElementType::kUint16:
      return row<uint16_t>(y)[i];
    case ElementType::kInt16:
      return row<int16_t>(y)[i];
    case ElementType::kFloat16:
      return half_to_float(row<uint16_t>(y)[i]);
    default:
      return row<float>(y)[i];
  }
}

void Image::set(int x, int y, int channel, double value) {
  const size_t i = static_cast<size_t>(x) * channels_ + channel;
  switch (type_) {
    case ElementType::kUint8:
      row<uint8_t>(y)[i] = round_into<uint8_t>(value);
      break;
    case ElementType::kUint16:
      row<uint16_t>(y)[i] = round_into<uint16_t>(value);
      break;
    case ElementType::kInt16:
      row<int16_t>(y)[i] = round_into<int16_t>(value);
      break;
    case ElementType::kFloat16:
      row<uint16_t>(y)[i] = float_to_half(static_cast<float>(value));
      break;
    default:
      row<float>(y)[i] = static_cast<float>(value);
  }
}

}  // namespace shapescope
