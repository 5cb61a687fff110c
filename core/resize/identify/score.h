#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "core/resize/plan.h"

namespace shapescope::resize {

// The two images, and what is known of them before any preset is tried.
struct ImagePair {
  ImagePair(const Image& source_image, const Image& resized_image, std::stop_token stop_token);

  const Image& source;
  const Image& resized;
  std::stop_token stop;
  double divisor = 1;  // 255 or 65535 where an integer source was brought to 0..1
  double peak = 1;     // of the resized image, for PSNR
  double noise = 0;    // how far the builds of one library move a float result
};

struct Score {
  double max_error = 0;
  double squares = 0;
  int64_t differing = 0;
  int64_t values = 0;
  bool exact = false;
  std::string saving;  // what happened to the plan's result, in words; empty if nothing did

  double mean_square() const { return values == 0 ? 0 : squares / static_cast<double>(values); }
};

enum class RowsScored : uint8_t { kSample, kAll };

// Compares the plan's result with the resized image, as it would best have been saved in that image's type.
Score score_plan(const Plan& plan, const ImagePair& evidence, RowsScored rows, bool skip_undefined);

}  // namespace shapescope::resize
