#pragma once

#include "app/gui/shapes/canvas/controller.h"
#include "app/gui/shell/tab.h"

namespace shapescope::gui::shapes {

std::vector<KeyHelp> canvas_keys();
// Those that it lists.
void handle_canvas_keys(const Controller& control);

}  // namespace shapescope::gui::shapes
