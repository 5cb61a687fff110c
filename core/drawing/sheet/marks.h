#pragma once

#include "core/drawing/display_list.h"
#include "core/drawing/palette.h"
#include "core/drawing/sheet/study.h"

// What the window and the sheet both draw over and beside an image.
namespace shapescope::lab {

// Hatches the undefined pixels of an image that lies at `image`, as far as they are inside `visible`.
// A strip is widened inwards until it can be seen.
void add_hatching(drawing::DisplayList& list, const Undefined& undefined, const drawing::Rect& image,
                  const drawing::Rect& visible);

inline constexpr double kGroupMarkWidth = 34;

// "= A" in the group's colour, from `left` on and centred on its height.
void add_group_mark(drawing::DisplayList& list, int group, drawing::Point left, const drawing::Palette& palette);

// The colours of a difference map, between "0" and the full scale.
void add_heat_legend(drawing::DisplayList& list, const drawing::Rect& rect, double full_scale,
                     const drawing::Palette& palette);

}  // namespace shapescope::lab
