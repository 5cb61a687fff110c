#pragma once

#include <string>
#include <vector>

#include "core/image/image.h"
#include "core/resize/plan.h"

namespace shapescope::resize {

// How one output pixel comes about. Its taps are `columns` times `rows`, each weighing the product of two weights.
// plan.x.outside(tap) tells a column beyond the border.
struct PixelTrace {
  double x = 0;  // the source coordinate; pixel j is centred on j
  double y = 0;
  std::vector<Tap> columns;
  std::vector<Tap> rows;
  std::vector<double> sums;     // for each channel, before the last rounding
  std::vector<double> results;  // for each channel, as stored
  bool undefined = false;
  std::string arithmetic;  // in words: "22-bit integer weights, rounded after each axis"
  std::string rounding;    // in words: "rounded half up"
};

PixelTrace trace_pixel(const Plan& plan, const Image& source, int column, int row);

// What a tap reads: a source pixel or the border value.
double tap_value(const Plan& plan, const Image& source, const Tap& column, const Tap& row, int channel);

}  // namespace shapescope::resize
