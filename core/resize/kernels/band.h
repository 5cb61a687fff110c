#pragma once

#include <stop_token>

#include "core/resize/plan.h"

namespace shapescope::resize {

// Rows of the result that one thread computes: `count` from `first` on, into `out` from row `out_row` on.
struct Band {
  const Plan& plan;
  const Image& source;
  int first = 0;
  int count = 0;
  Image& out;
  int out_row = 0;
  std::stop_token stop;
};

// Both throw Cancelled.
void run_reference(const Band& band);
// False, with nothing done, where no fast kernel takes the plan.
bool run_fast(const Band& band);

}  // namespace shapescope::resize
