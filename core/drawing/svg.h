#pragma once

#include <string>

#include "core/drawing/display_list.h"

namespace shapescope::drawing {

// A standalone SVG file. Text stays text, and pictures are embedded.
std::string to_svg(const DisplayList& list);

}  // namespace shapescope::drawing
