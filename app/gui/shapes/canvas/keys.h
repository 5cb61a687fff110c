#pragma once

#include "app/gui/shapes/canvas/controller.h"

namespace shapescope::gui::shapes {

// Those that canvas_keys() lists.
void handle_canvas_keys(const Controller& control);

}  // namespace shapescope::gui::shapes
