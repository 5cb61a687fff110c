#pragma once

#include <stop_token>
#include <vector>

#include "core/resize/describe.h"
#include "core/resize/plan.h"

namespace shapescope::compare {

// The fields in which two policies differ, each list with the weightiest first.
struct Causes {
  std::vector<resize::FieldDifference> possible;
  // Giving either policy the other's value leaves its plan as it is, as with a rule for alpha on a grey image.
  std::vector<resize::FieldDifference> ruled_out;
};

struct Resizing {
  const resize::Policy& policy;
  const resize::Target& target;
  const resize::Plan& plan;
  bool as_stored = false;  // the source was not turned upright, though its file asks for that
};

// Throws Cancelled.
Causes causes_of_difference(const Resizing& a, const Resizing& b, const std::stop_token& stop = {});

}  // namespace shapescope::compare
