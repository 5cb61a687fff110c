// PBM, PGM and PPM: P1 to P3 hold their values as text, P4 to P6 as bytes.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/image/codecs.h"
#include "core/support/error.h"

namespace shapescope::codec {
namespace {

constexpr std::string_view kNetpbmSpaces = " \t\n\v\f\r";

class NetpbmText {
 public:
  NetpbmText(std::string_view text, std::string_view format) : rest_(text), format_(format) {}

  // Of at most `most_digits`, since the bits of a plain PBM need no spaces between them.
  int64_t number(size_t most_digits = std::string_view::npos) {
    constexpr int64_t kPastAnyLimit = int64_t{1} << 40;
    while (!rest_.empty() && (rest_.front() == '#' || kNetpbmSpaces.find(rest_.front()) != std::string_view::npos)) {
      skip_separator();
    }
    require_bytes(1);
    int64_t value = 0;
    size_t digits = 0;
    for (; digits < std::min(most_digits, rest_.size()) && rest_[digits] >= '0' && rest_[digits] <= '9'; ++digits) {
      value = std::min(value * 10 + (rest_[digits] - '0'), kPastAnyLimit);
    }
    if (digits == 0) fail("the {} image is damaged: it has something else where a number belongs", format_);
    rest_.remove_prefix(digits);
    return value;
  }

  // What follows the one space that ends a binary file's header.
  std::string_view raster(size_t size) {
    require_bytes(1);
    // A header that was written in text mode ends in two characters.
    if (rest_.starts_with("\r\n") && rest_.size() == size + 2) rest_.remove_prefix(1);
    skip_separator();
    require_bytes(size);
    return rest_;
  }

  void require_bytes(size_t size) const {
    if (rest_.size() < size) fail("the {} image is cut short", format_);
  }

 private:
  // One space, or a comment with the end of its line.
  void skip_separator() {
    const size_t last = rest_.front() == '#' ? rest_.find_first_of("\r\n") : 0;
    rest_.remove_prefix(std::min(last, rest_.size() - 1) + 1);
  }

  std::string_view rest_;
  std::string_view format_;
};

// 1 is black.
Image read_netpbm_bits(NetpbmText& text, int64_t width, int64_t height, bool plain) {
  const int64_t stride = (width + 7) / 8;
  if (plain) text.require_bytes(width * height);
  const std::string_view raster = plain ? "" : text.raster(stride * height);
  Image image(width, height, 1, ElementType::kUint8);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const int64_t bit = plain ? text.number(1) : static_cast<uint8_t>(raster[y * stride + x / 8]) >> (7 - x % 8) & 1;
      image.row<uint8_t>(y)[x] = bit == 0 ? 255 : 0;
    }
  }
  return image;
}

// Values are stretched to the whole range of T, and rounded as Pillow rounds them.
template <typename T>
Image read_netpbm_values(NetpbmText& text, int64_t width, int64_t height, int channels, int64_t white, bool plain) {
  const auto count = static_cast<size_t>(width * height * channels);
  if (plain) text.require_bytes(count);
  const auto* raster = plain ? nullptr : reinterpret_cast<const uint8_t*>(text.raster(count * sizeof(T)).data());
  std::vector<T> stretched(white + 1);
  for (int64_t value = 0; value <= white; ++value) {
    stretched[value] = static_cast<T>(
        std::nearbyint(static_cast<double>(value) / static_cast<double>(white) * std::numeric_limits<T>::max()));
  }
  Image image(width, height, channels, sizeof(T) == 1 ? ElementType::kUint8 : ElementType::kUint16);
  T* to = image.row<T>(0);
  for (size_t i = 0; i < count; ++i) {
    int64_t value = plain ? text.number() : 0;
    for (size_t byte = 0; byte < sizeof(T) && !plain; ++byte) value = value << 8 | *raster++;
    to[i] = stretched[std::min(value, white)];
  }
  return image;
}

}  // namespace

Image decode_netpbm(std::string_view bytes, ImageDetails& details) {
  static constexpr std::array<std::string_view, 3> kNames{"PBM", "PGM", "PPM"};
  const bool plain = bytes[1] <= '3';
  const auto kind = static_cast<size_t>(bytes[1] - '1') % kNames.size();
  const int channels = kind == 2 ? 3 : 1;
  NetpbmText text(bytes.substr(2), kNames[kind]);
  const int64_t width = text.number();
  const int64_t height = text.number();
  const int64_t white = kind == 0 ? 1 : text.number();
  if (white < 1 || white > UINT16_MAX) fail("the {} image's maxval is {}, not 1 to 65535", kNames[kind], white);
  const bool deep = white > UINT8_MAX;
  check_image_size(width, height, channels, deep ? ElementType::kUint16 : ElementType::kUint8);
  if (kind == 0) return read_netpbm_bits(text, width, height, plain);
  if (const int full = deep ? UINT16_MAX : UINT8_MAX; white != full) {
    details.note = fmt::format("its values of 0 to {} were stretched to 0 to {}, as Pillow does", white, full);
  }
  return deep ? read_netpbm_values<uint16_t>(text, width, height, channels, white, plain)
              : read_netpbm_values<uint8_t>(text, width, height, channels, white, plain);
}

std::string encode_netpbm(const Image& image) {
  const bool deep = image.type() == ElementType::kUint16;
  std::string bytes = fmt::format("P{}\n{} {}\n{}\n", image.channels() == 1 ? 5 : 6, image.width(), image.height(),
                                  deep ? UINT16_MAX : UINT8_MAX);
  const size_t start = bytes.size();
  bytes.append(reinterpret_cast<const char*>(image.data()), image.byte_count());
  for (size_t i = start; deep && i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  return bytes;
}

}  // namespace shapescope::codec
