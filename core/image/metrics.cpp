#include "core/image/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/image/pixels.h"
#include "core/support/error.h"

namespace shapescope {
namespace {

void require_comparable(const Image& a, const Image& b) {
  if (!comparable(a, b)) {
    fail("cannot compare an image of {}x{}x{} with one of {}x{}x{}", a.width(), a.height(), a.channels(), b.width(),
         b.height(), b.channels());
  }
}

constexpr int kSsimSide = 7;

struct WindowSums {
  double a = 0;
  double b = 0;
  double squares = 0;
  double product = 0;

  void add(const WindowSums& other, double sign) {
    a += sign * other.a;
    b += sign * other.b;
    squares += sign * other.squares;
    product += sign * other.product;
  }

  double ssim(double peak) const {
    constexpr double kCount = kSsimSide * kSsimSide;
    const double c1 = 0.0001 * peak * peak;
    const double c2 = 0.0009 * peak * peak;
    const double mean_product = a * b * (1 / (kCount * kCount));
    const double mean_squares = (a * a + b * b) * (1 / (kCount * kCount));
    const double covariance = (product - kCount * mean_product) * (1 / (kCount - 1));
    const double variances = (squares - kCount * mean_squares) * (1 / (kCount - 1));
    return (2 * mean_product + c1) * (2 * covariance + c2) / ((mean_squares + c1) * (variances + c2));
  }
};

// The mean of the channels over the middle of an image, blurred so that its slopes mean something.
class SmoothPatch {
 public:
  explicit SmoothPatch(const Image& image)
      : width_(std::min(image.width(), kSide)), height_(std::min(image.height(), kSide)) {
    std::vector<float> row(static_cast<size_t>(width_) * image.channels());
    for (int y = 0; y < height_; ++y) {
      read_row(image, (image.width() - width_) / 2, (image.height() - height_) / 2 + y, row);
      for (auto pixel = row.begin(); pixel != row.end(); pixel += image.channels()) {
        values_.push_back(std::accumulate(pixel, pixel + image.channels(), 0.0) / image.channels());
      }
    }
    for (int pass = 0; pass < 3; ++pass) {
      blur(1);
      blur(width_);
    }
  }

  int width() const { return width_; }
  int height() const { return height_; }

  double at(double x, double y) const {
    const double* corner = &values_[static_cast<size_t>(y) * width_ + static_cast<size_t>(x)];
    const double across = x - std::floor(x);
    const double top = corner[0] + (corner[1] - corner[0]) * across;
    const double bottom = corner[width_] + (corner[width_ + 1] - corner[width_]) * across;
    return top + (bottom - top) * (y - std::floor(y));
  }

 private:
  static constexpr int kSide = 256;

  // Spoils the outermost pixels, which the estimate keeps away from.
  void blur(size_t step) {
    const std::vector<double> sharp = values_;
    for (size_t i = step; i + step < sharp.size(); ++i)
      values_[i] = (sharp[i - step] + 2 * sharp[i] + sharp[i + step]) / 4;
  }

  int width_;
  int height_;
  std::vector<double> values_;
};

// One Lucas-Kanade step: the least-squares shift that remains after each patch has gone half of `shift`.
std::optional<Shift> remaining_shift(const SmoothPatch& moved, const SmoothPatch& reference, Shift shift) {
  const int margin = 5 + static_cast<int>(std::max(std::abs(shift.x), std::abs(shift.y)) / 2);
  double xx = 0, xy = 0, yy = 0, xe = 0, ye = 0;
  for (int y = margin; y < moved.height() - margin; y += 2) {
    for (int x = margin; x < moved.width() - margin; x += 2) {
      const auto from_moved = [&](double dx, double dy) {
        return moved.at(x + dx + shift.x / 2, y + dy + shift.y / 2);
      };
      const auto from_reference = [&](double dx, double dy) {
        return reference.at(x + dx - shift.x / 2, y + dy - shift.y / 2);
      };
      const auto mean = [&](double dx, double dy) { return (from_moved(dx, dy) + from_reference(dx, dy)) / 2; };
      const double slope_x = mean(0.5, 0) - mean(-0.5, 0);
      const double slope_y = mean(0, 0.5) - mean(0, -0.5);
      const double error = from_reference(0, 0) - from_moved(0, 0);
      xx += slope_x * slope_x;
      xy += slope_x * slope_y;
      yy += slope_y * slope_y;
      xe += slope_x * error;
      ye += slope_y * error;
    }
  }
  const double determinant = xx * yy - xy * xy;
  // Slopes in one direction only say nothing of the other.
  if (!std::isfinite(determinant + xe + ye) || determinant <= 1e-4 * (xx + yy) * (xx + yy)) return std::nullopt;
  return Shift{.x = (yy * xe - xy * ye) / determinant, .y = (xx * ye - xy * xe) / determinant};
}

}  // namespace

bool comparable(const Image& a, const Image& b) {
  return a.width() == b.width() && a.height() == b.height() && a.channels() == b.channels();
}

double value_distance(float a, float b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  const double distance = std::abs(static_cast<double>(a) - b);
  return std::isnan(distance) ? std::numeric_limits<double>::infinity() : distance;
}

ImageError measure_error(const Image& a, const Image& b, const MetricOptions& options) {
  require_comparable(a, b);
  const size_t channels = a.channels();
  std::vector<float> row_a(a.width() * channels);
  std::vector<float> row_b(row_a.size());
  ImageError error;
  double squares = 0;
  for (int y = 0; y < a.height(); ++y) {
    if (options.stop.stop_requested()) throw Cancelled();
    if (options.skips_row(y)) continue;
    read_row(a, 0, y, row_a);
    read_row(b, 0, y, row_b);
    for (int x = 0; x < a.width(); ++x) {
      if (options.skips_column(x)) continue;
      double greatest = 0;
      for (size_t i = x * channels; i < (x + 1) * channels; ++i) {
        const double distance = value_distance(row_a[i], row_b[i]);
        squares += distance * distance;
        greatest = std::max(greatest, distance);
      }
      ++error.pixels;
      error.differing += greatest > 0 ? 1 : 0;
      if (greatest > error.greatest) {
        error.greatest = greatest;
        error.worst_x = x;
        error.worst_y = y;
      }
    }
  }
  if (error.differing > 0) {
    error.psnr = 10 * std::log10(options.peak * options.peak * static_cast<double>(error.pixels * channels) / squares);
  }
  return error;
}

std::optional<double> measure_ssim(const Image& a, const Image& b, const MetricOptions& options) {
  require_comparable(a, b);
  const size_t channels = a.channels();
  std::vector<float> row_a(a.width() * channels);
  std::vector<float> row_b(row_a.size());
  std::vector<WindowSums> columns(row_a.size());
  const auto add_row = [&](int y, double sign) {
    read_row(a, 0, y, row_a);
    read_row(b, 0, y, row_b);
    for (size_t i = 0; i < columns.size(); ++i) {
      const double p = row_a[i];
      const double q = row_b[i];
      columns[i].add({.a = p, .b = q, .squares = p * p + q * q, .product = p * q}, sign);
    }
  };
  double total = 0;
  int64_t count = 0;
  // A window counts once it follows this many rows and columns that are not skipped.
  int clean_rows = 0;
  for (int y = 0; y < a.height(); ++y) {
    if (options.stop.stop_requested()) throw Cancelled();
    add_row(y, 1);
    if (y >= kSsimSide) add_row(y - kSsimSide, -1);
    clean_rows = options.skips_row(y) ? 0 : clean_rows + 1;
    for (size_t c = 0; c < channels && clean_rows >= kSsimSide; ++c) {
      WindowSums window;
      int clean_columns = 0;
      for (int x = 0; x < a.width(); ++x) {
        window.add(columns[x * channels + c], 1);
        if (x >= kSsimSide) window.add(columns[(x - kSsimSide) * channels + c], -1);
        clean_columns = options.skips_column(x) ? 0 : clean_columns + 1;
        if (clean_columns < kSsimSide) continue;
        total += window.ssim(options.peak);
        ++count;
      }
    }
  }
  if (count == 0 || !std::isfinite(total)) return std::nullopt;
  return total / static_cast<double>(count);
}

std::optional<Shift> estimate_shift(const Image& moved, const Image& reference) {
  require_comparable(moved, reference);
  const SmoothPatch moved_patch(moved);
  const SmoothPatch reference_patch(reference);
  Shift shift;
  for (int round = 0; round < 20; ++round) {
    const std::optional<Shift> rest = remaining_shift(moved_patch, reference_patch, shift);
    if (!rest) break;
    shift = {.x = shift.x + rest->x, .y = shift.y + rest->y};
    if (std::hypot(shift.x, shift.y) > moved_patch.width()) break;
    if (std::hypot(rest->x, rest->y) < 0.002) return shift;
  }
  return std::nullopt;
}

}  // namespace shapescope
