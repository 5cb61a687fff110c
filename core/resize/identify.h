#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/image/image_file.h"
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
  bool close = false;          // exact, or as near as two builds of one library are; only then is its call worth giving
  Size source;                 // as the preset was given it
  std::optional<Orientation> orientation;  // set if the source has to be read by this rule, not the preset's own
};

// Best first and never empty; nothing matches exactly unless the first does. For large images, presets that
// are far off on a sample of rows are left out. Throws Error if the channels differ, and Cancelled.
std::vector<Match> identify(const Image& source, const Image& resized, const std::stop_token& stop = {});

// A file's pixels as they are stored, and what it says of them.
struct StoredFile {
  const Image& pixels;
  const ImageDetails& details;
};

struct FileMatches {
  std::vector<Match> matches;
  // Set if the source is far better explained as a resize of the other image.
  std::optional<Match> swapped;
};

// The same for two files: it tries the source both upright and as stored, and the two the other way round.
FileMatches identify_files(const StoredFile& source, const StoredFile& resized, const std::stop_token& stop = {});

}  // namespace shapescope::resize
