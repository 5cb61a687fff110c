#pragma once

#include <string_view>

#include "app/gui/ui/icons.h"
#include "app/gui/ui/theme.h"

namespace shapescope::gui::ui {

enum class Tone { kInfo, kGood, kWarning, kError };
ImU32 color_of(Tone tone);
Icon icon_of(Tone tone);
// A tinted card with an icon.
void notice(Tone tone, std::string_view message);
// Fills a pane that has nothing to show, and leaves the cursor under the hint.
// `room_below` is for what follows.
void empty_state(Icon icon, std::string_view title, std::string_view hint, float room_below = 0);

}  // namespace shapescope::gui::ui
