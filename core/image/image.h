#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/tensor/element_type.h"

namespace shapescope {

inline constexpr int64_t kMaxImageSide = int64_t{1} << 20;
inline constexpr int64_t kMaxImageBytes = int64_t{1} << 30;

// Throws Error if a size is below 1 or past the limits above. Allocates nothing.
void check_image_size(int64_t width, int64_t height, int64_t channels, ElementType type);

// Pixels row by row, channels interleaved, rows not padded. Move-only; copy with clone().
// The type is uint8, uint16, int16, float16 (held as uint16_t bits) or float32.
class Image {
 public:
  // Readable bytes after the last pixel, so that vector loads may run over the end.
  static constexpr size_t kSlack = 256;

  Image() = default;
  // The pixels are not initialised. Throws as check_image_size does.
  Image(int64_t width, int64_t height, int64_t channels, ElementType type);
  // Of pixels that outlive it, and that nobody writes to. It is a copy only if they end too near the end of a page of
  // memory for kSlack.
  static Image borrowed(const void* pixels, int64_t width, int64_t height, int64_t channels, ElementType type);
  Image clone() const;

  bool empty() const { return pixels_ == nullptr; }
  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return channels_; }
  ElementType type() const { return type_; }

  size_t row_bytes() const { return row_bytes_; }
  size_t byte_count() const { return row_bytes_ * height_; }
  std::byte* data() { return pixels_.get(); }
  const std::byte* data() const { return pixels_.get(); }

  template <typename T>
  T* row(int y) {
    return reinterpret_cast<T*>(data() + row_bytes_ * y);
  }
  template <typename T>
  const T* row(int y) const {
    return reinterpret_cast<const T*>(data() + row_bytes_ * y);
  }

  // For any element type, and slow. set() rounds half up and saturates for integer types.
  double at(int x, int y, int channel) const;
  void set(int x, int y, int channel, double value);

 private:
  void set_format(int64_t width, int64_t height, int64_t channels, ElementType type);

  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
  ElementType type_ = ElementType::kUint8;
  size_t row_bytes_ = 0;
  std::unique_ptr<std::byte[], void (*)(const std::byte*)> pixels_{nullptr, nullptr};
};

}  // namespace shapescope
