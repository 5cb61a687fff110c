#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/image/image.h"
#include "core/resize/geometry.h"

namespace shapescope::resize {

// How well one preset explains a resized image.
struct Match {
  std::string preset;
  std::optional<Scale> scale;  // set if the preset has to be given this scale, not the size
  std::string note;            // what else happened to the pixels: "run on float32, then rounded to uint8"
  double max_error = 0;
  double differing = 0;        // the share of values, 0 to 1
  std::optional<double> psnr;  // none if no value differs
  bool exact = false;          // no value differs, or floats only in their last digits
  int rank = 1;                // ties share one
};

// Best first and never empty; nothing matches exactly unless the first does. For large images, presets that
// are far off on a sample of rows are left out. Throws Error if the channels differ, and Cancelled.
std::vector<Match> identify(const Image& source, const Image& resized, const std::stop_token& stop = {});

}  // namespace shapescope::resize
