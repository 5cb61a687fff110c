#pragma once

#include <span>
#include <string>

#include "core/drawing/display_list.h"
#include "core/drawing/palette.h"
#include "core/drawing/sheet/study.h"

namespace shapescope::lab {

struct SheetOptions {
  drawing::Rect part{0, 0, 1, 1};  // of every image, as shares of its width and height
  int columns = 0;                 // results in a row, with the source in a row of its own; 0 to choose
};

// The source and each result with its label and metrics, and under it its difference map if it has one.
// A result that fits is enlarged by a whole factor, so that every pixel is shown as it is.
drawing::DisplayList comparison_sheet(const Source& source, std::span<const Result> results,
                                      const Comparisons& comparisons, const drawing::Palette& palette,
                                      const SheetOptions& options = {});

// As SVG if the name ends so, else in the format that encode_image() chooses.
std::string encode_sheet(const std::string& name, const drawing::DisplayList& sheet);

}  // namespace shapescope::lab
