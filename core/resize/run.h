#pragma once

#include <stop_token>

#include "core/image/image.h"
#include "core/resize/plan.h"

namespace shapescope::resize {

struct RunOptions {
  int threads = 0;         // at most; 0 is one for each core. The result does not depend on it.
  std::stop_token stop;    // makes the run throw Cancelled
  bool reference = false;  // use the plain scalar definition, not the vector kernels that equal it
};

// `source` must have the format that the plan was made for.
Image run(const Plan& plan, const Image& source, const RunOptions& options = {});

// Only `count` rows of the result, from row `first` on.
Image run_rows(const Plan& plan, const Image& source, int first, int count, const RunOptions& options = {});

}  // namespace shapescope::resize
