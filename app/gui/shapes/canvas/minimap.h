#pragma once

#include "app/gui/shapes/canvas/stage.h"

namespace shapescope::gui::shapes {

// The whole scene in a corner of the canvas, while not all of it is in sight. A click or a drag moves the camera.
class Minimap {
 public:
  void draw(Stage& stage, const ui::Rect& canvas);

 private:
  struct Source {
    const Stage* stage = nullptr;
    int version = 0;
    bool dark = false;
    render::Rect bounds;
    bool operator==(const Source&) const = default;
  } source_;
  render::DisplayList picture_;
};

}  // namespace shapescope::gui::shapes
