#include "core/image/raw_array.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/support/error.h"

namespace shapescope::codec {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename T>
T load_number(const RawArray& array, int64_t index) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), array.data + index * sizeof(T), sizeof(T));
  if (array.big_endian) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

double number_at(const RawArray& array, int64_t index) {
  switch (array.type) {
    case ElementType::kBool:
      return array.data[index] != 0 ? 255 : 0;
    case ElementType::kInt8:
      return load_number<int8_t>(array, index);
    case ElementType::kUint8:
      return load_number<uint8_t>(array, index);
    case ElementType::kInt16:
      return load_number<int16_t>(array, index);
    case ElementType::kUint16:
      return load_number<uint16_t>(array, index);
    case ElementType::kInt32:
      return load_number<int32_t>(array, index);
    case ElementType::kUint32:
      return load_number<uint32_t>(array, index);
    case ElementType::kInt64:
      return static_cast<double>(load_number<int64_t>(array, index));
    case ElementType::kUint64:
      return static_cast<double>(load_number<uint64_t>(array, index));
    case ElementType::kFloat16:
      return half_to_float(load_number<uint16_t>(array, index));
    case ElementType::kFloat32:
      return load_number<float>(array, index);
    default:
      return load_number<double>(array, index);
  }
}

ElementType narrowest_type_for(const RawArray& array) {
  double least = 0;
  double greatest = 0;
  for (int64_t i = 0; i < array.width * array.height * array.channels; ++i) {
    const double value = number_at(array, i);
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  if (least >= 0 && greatest <= UINT8_MAX) return ElementType::kUint8;
  if (least >= 0 && greatest <= UINT16_MAX) return ElementType::kUint16;
  return least >= INT16_MIN && greatest <= INT16_MAX ? ElementType::kInt16 : ElementType::kFloat32;
}

ElementType image_type_for(const RawArray& array) {
  switch (array.type) {
    case ElementType::kBool:
      return ElementType::kUint8;
    case ElementType::kInt8:
      return ElementType::kInt16;
    case ElementType::kFloat64:
      return ElementType::kFloat32;
    default:
      return is_integer(array.type) && bits_of(array.type) > 16 ? narrowest_type_for(array) : array.type;
  }
}

// In elements.
struct ArrayStrides {
  int64_t x = 0;
  int64_t y = 0;
  int64_t channel = 0;
};

ArrayStrides strides_of(const RawArray& array) {
  ArrayStrides strides;
  // The fastest axis first.
  std::array axes{std::pair(&strides.channel, array.channels), std::pair(&strides.x, array.width),
                  std::pair(&strides.y, array.height)};
  if (array.channels_first) std::ranges::rotate(axes, axes.begin() + 1);
  if (array.fortran_order) std::ranges::reverse(axes);
  int64_t step = 1;
  for (const auto& [stride, size] : axes) *stride = std::exchange(step, step * size);
  return strides;
}

}  // namespace

Image to_image(const RawArray& array, std::string& note) {
  Image image(array.width, array.height, array.channels, image_type_for(array));
  if (image.type() != array.type) {
    note = fmt::format("its {} values were read as {}", name_of(array.type),
                       array.type == ElementType::kBool ? "0 and 255" : name_of(image.type()));
  } else if (!array.big_endian && !array.fortran_order && !array.channels_first) {
    std::memcpy(image.data(), array.data, image.byte_count());
    return image;
  }
  const ArrayStrides strides = strides_of(array);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int c = 0; c < image.channels(); ++c) {
        image.set(x, y, c, number_at(array, y * strides.y + x * strides.x + c * strides.channel));
      }
    }
  }
  return image;
}

}  // namespace shapescope::codec
