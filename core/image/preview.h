#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/image/image.h"

// Images of any type and size as colours for a screen or a sheet.
namespace shapescope {

// The values that are shown as black and white.
struct ValueRange {
  double black = 0;
  double white = 255;

  double span() const { return white - black; }
  bool operator==(const ValueRange&) const = default;
};

// uint8 is 0..255, and uint16 ends at the last value of the bits in use. Other types get the first of 0..1, -1..1 and
// 0..255 that holds their values, else their own least and greatest.
ValueRange value_range_of(const Image& image);

struct PixelRegion {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool contains(const PixelRegion& other) const {
    return other.x >= x && other.y >= y && other.x + other.width <= x + width && other.y + other.height <= y + height;
  }
  bool operator==(const PixelRegion&) const = default;
};

// The colour of a difference that is `share` of the full scale: black for none, then purple, orange and white.
std::array<uint8_t, 3> heat_color(double share);

// Level 0 is the picture itself, coloured only where it is asked for. Each further level is half as large, and kept.
class Preview {
 public:
  // Both throw Cancelled. Of more than four channels the first three are shown.
  static Preview of_image(const std::shared_ptr<const Image>& image, ValueRange range,
                          const std::stop_token& stop = {});
  // The greatest difference in any channel, by heat_color(). Reduced levels keep the greatest, so that none is lost.
  static Preview of_difference(const std::shared_ptr<const Image>& a, const std::shared_ptr<const Image>& b,
                               double full_scale, const std::stop_token& stop = {});

  int width(int level = 0) const { return level == 0 ? width_ : reduced_[level - 1].width(); }
  int height(int level = 0) const { return level == 0 ? height_ : reduced_[level - 1].height(); }

  // Whether it is a map of differences, which smoothing would fade.
  bool keeps_greatest() const { return keeps_greatest_; }

  // The smallest level that still has a pixel for each one of the screen, at `zoom` screen pixels to a pixel.
  int level_for(double zoom) const;

  // RGBA uint8. The region lies inside the level.
  Image colors(int level, const PixelRegion& region) const;

 private:
  // Fills `count` RGBA pixels from column x of row y. `scratch` saves an allocation for each row.
  using RowPainter = std::function<void(int x, int y, int count, uint8_t* rgba, std::vector<float>& scratch)>;

  Preview(const Image& image, RowPainter paint, bool keep_greatest, const std::stop_token& stop);
  Image halved(int level, const std::stop_token& stop) const;
  void paint_row(int level, int x, int y, int count, uint8_t* rgba, std::vector<float>& scratch) const;

  int width_;
  int height_;
  bool keeps_greatest_;
  RowPainter paint_;
  std::vector<Image> reduced_;
};

}  // namespace shapescope
