#pragma once

#include <span>

#include "app/gui/shell/tab.h"

namespace shapescope::gui {

// The dialog that lists the keys. Returns false once it has closed.
bool draw_help(std::span<const TabDescription> tabs);

}  // namespace shapescope::gui
