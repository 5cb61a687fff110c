#pragma once

#include <string>

#include "core/render/display_list.h"

namespace shapescope::render {

// A standalone SVG file. Text stays text, and pictures are embedded.
std::string to_svg(const DisplayList& list);

}  // namespace shapescope::render
