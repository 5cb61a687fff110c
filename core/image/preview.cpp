#include "core/image/preview.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/image/metrics.h"
#include "core/image/pixels.h"
#include "core/support/error.h"

namespace shapescope {
namespace {

constexpr int kSmallestPreview = 32;

template <typename T, typename ToByte>
void spread_to_rgba(const T* values, size_t channels, int count, uint8_t* rgba, ToByte to_byte) {
  const size_t step = channels >= 3 ? 1 : 0;
  const bool alpha = channels == 2 || channels == 4;
  for (int i = 0; i < count; ++i, values += channels, rgba += 4) {
    rgba[0] = to_byte(values[0]);
    rgba[1] = to_byte(values[step]);
    rgba[2] = to_byte(values[2 * step]);
    rgba[3] = alpha ? to_byte(values[channels - 1]) : 255;
  }
}

// `rows` is two rows of an even number of RGBA pixels.
template <typename Merge>
void halve_rows(const std::vector<uint8_t>& rows, uint8_t* half, Merge merge) {
  const uint8_t* top = rows.data();
  const uint8_t* bottom = top + rows.size() / 2;
  for (size_t i = 0; i < rows.size() / 2; i += 8) {
    for (size_t c = i; c < i + 4; ++c) *half++ = merge(top[c], top[c + 4], bottom[c], bottom[c + 4]);
  }
}

}  // namespace

ValueRange value_range_of(const Image& image) {
  if (image.type() == ElementType::kUint8) return {};
  float least = std::numeric_limits<float>::max();
  float greatest = std::numeric_limits<float>::lowest();
  std::vector<float> row(static_cast<size_t>(image.width()) * image.channels());
  for (int y = 0; y < image.height(); ++y) {
    read_row(image, 0, y, row);
    for (const float value : row) {
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  if (image.type() == ElementType::kUint16) {
    return {.white = std::max(std::bit_ceil(static_cast<uint32_t>(greatest) + 1), 256U) - 1.0};
  }
  for (const ValueRange usual : {ValueRange{0, 1}, ValueRange{-1, 1}, ValueRange{0, 255}}) {
    if (least >= usual.black && greatest <= usual.white) return usual;
  }
  if (least == greatest) return {.black = std::min(least, 0.0F), .white = std::max(greatest, 0.0F)};
  return {.black = least, .white = greatest};
}

std::array<uint8_t, 3> heat_color(double share) {
  // Each channel only rises, so the greatest of some colours is the colour of the greatest difference.
  static constexpr std::array<std::array<double, 3>, 4> kStops{
      {{58, 28, 104}, {170, 58, 110}, {250, 150, 110}, {255, 250, 215}}};
  if (share <= 0) return {0, 0, 0};
  const double place = std::min(share, 1.0) * (kStops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(place), kStops.size() - 2);
  std::array<uint8_t, 3> color{};
  for (size_t c = 0; c < 3; ++c) {
    color[c] = static_cast<uint8_t>(kStops[stop][c] + (kStops[stop + 1][c] - kStops[stop][c]) * (place - stop));
  }
  return color;
}

Preview Preview::of_image(const std::shared_ptr<const Image>& image, ValueRange range, const std::stop_token& stop) {
  const auto paint = [image, range](int x, int y, int count, uint8_t* rgba, std::vector<float>& scratch) {
    const size_t channels = image->channels();
    if (image->type() == ElementType::kUint8 && range == ValueRange{}) {
      spread_to_rgba(image->row<uint8_t>(y) + x * channels, channels, count, rgba, [](uint8_t value) { return value; });
      return;
    }
    scratch.resize(count * channels);
    read_row(*image, x, y, scratch);
    spread_to_rgba(scratch.data(), channels, count, rgba, [range, gain = 255 / range.span()](float value) {
      const double shade = (value - range.black) * gain + 0.5;
      return static_cast<uint8_t>(shade > 0 ? std::min(shade, 255.0) : 0);
    });
  };
  return {*image, paint, false, stop};
}

Preview Preview::of_difference(const std::shared_ptr<const Image>& a, const std::shared_ptr<const Image>& b,
                               double full_scale, const std::stop_token& stop) {
  const auto paint = [a, b, full_scale](int x, int y, int count, uint8_t* rgba, std::vector<float>& scratch) {
    const size_t channels = a->channels();
    const size_t size = count * channels;
    scratch.resize(2 * size);
    read_row(*a, x, y, {scratch.data(), size});
    read_row(*b, x, y, {scratch.data() + size, size});
    for (size_t pixel = 0; pixel < size; pixel += channels, rgba += 4) {
      double greatest = 0;
      for (size_t i = pixel; i < pixel + channels; ++i) {
        greatest = std::max(greatest, value_distance(scratch[i], scratch[size + i]));
      }
      std::ranges::copy(heat_color(greatest > 0 ? greatest / full_scale : 0), rgba);
      rgba[3] = 255;
    }
  };
  return {*a, paint, true, stop};
}

Preview::Preview(const Image& image, RowPainter paint, bool keep_greatest, const std::stop_token& stop)
    : width_(image.width()), height_(image.height()), paint_(std::move(paint)) {
  std::vector<float> scratch;
  for (int level = 0; std::max(width(level), height(level)) > kSmallestPreview; ++level) {
    Image half((width(level) + 1) / 2, (height(level) + 1) / 2, 4, ElementType::kUint8);
    std::vector<uint8_t> rows(half.row_bytes() * 4);
    for (int y = 0; y < half.height(); ++y) {
      if (stop.stop_requested()) throw Cancelled();
      for (int k = 0; k < 2; ++k) {
        uint8_t* row = rows.data() + k * rows.size() / 2;
        paint_row(level, 0, std::min(2 * y + k, height(level) - 1), width(level), row, scratch);
        if (width(level) % 2 == 1) std::memcpy(row + 4 * width(level), row + 4 * (width(level) - 1), 4);
      }
      if (keep_greatest) {
        halve_rows(rows, half.row<uint8_t>(y),
                   [](int p, int q, int r, int s) { return std::max(std::max(p, q), std::max(r, s)); });
      } else {
        halve_rows(rows, half.row<uint8_t>(y), [](int p, int q, int r, int s) { return (p + q + r + s + 2) / 4; });
      }
    }
    reduced_.push_back(std::move(half));
  }
}

int Preview::level_for(double zoom) const {
  return static_cast<int>(std::clamp<double>(std::floor(-std::log2(zoom)), 0, static_cast<double>(reduced_.size())));
}

void Preview::paint_row(int level, int x, int y, int count, uint8_t* rgba, std::vector<float>& scratch) const {
  if (level == 0) {
    paint_(x, y, count, rgba, scratch);
  } else {
    std::memcpy(rgba, reduced_[level - 1].row<uint8_t>(y) + size_t{4} * x, size_t{4} * count);
  }
}

Image Preview::colors(int level, const PixelRegion& region) const {
  Image part(region.width, region.height, 4, ElementType::kUint8);
  std::vector<float> scratch;
  for (int y = 0; y < region.height; ++y) {
    paint_row(level, region.x, region.y + y, region.width, part.row<uint8_t>(y), scratch);
  }
  return part;
}

}  // namespace shapescope
