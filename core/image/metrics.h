#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/image/image.h"

// How two images of one size and number of channels differ. Their element types need not agree.
namespace shapescope {

struct MetricOptions {
  double peak = 255;  // white less black
  // Pixels to leave out, by whole columns and rows, as a resize leaves them undefined. Either may be empty.
  std::vector<bool> skipped_columns;
  std::vector<bool> skipped_rows;
  std::stop_token stop;  // makes the work throw Cancelled

  bool skips_column(int x) const { return !skipped_columns.empty() && skipped_columns[x]; }
  bool skips_row(int y) const { return !skipped_rows.empty() && skipped_rows[y]; }
};

struct ImageError {
  double greatest = 0;  // infinite where only one image has a number
  int worst_x = 0;      // the first pixel with the greatest error
  int worst_y = 0;
  int64_t pixels = 0;          // those compared
  int64_t differing = 0;       // in any channel
  std::optional<double> psnr;  // in dB; none if nothing differs

  double differing_share() const { return pixels == 0 ? 0 : static_cast<double>(differing) / pixels; }
};

// In pixels; positive is right and down.
struct Shift {
  double x = 0;
  double y = 0;
};

bool comparable(const Image& a, const Image& b);

// How far apart two values are. Two NaNs are equal, and so are two infinities of one sign.
double value_distance(float a, float b);

// All three throw Error unless the images are comparable.
ImageError measure_error(const Image& a, const Image& b, const MetricOptions& options = {});

// The mean structural similarity over 7x7 windows and over channels, as scikit-image computes it by default.
// None if no window fits, or if a value is not finite.
std::optional<double> measure_ssim(const Image& a, const Image& b, const MetricOptions& options = {});

// How far the content of `moved` lies from that of `reference`, estimated from the middle of the images.
// None if they are too small or too plain to tell, or if the estimate does not settle.
std::optional<Shift> estimate_shift(const Image& moved, const Image& reference);

}  // namespace shapescope
