#pragma once

#include "app/gui/shapes/canvas/history.h"
#include "app/gui/shapes/canvas/scene_view.h"
#include "app/gui/shapes/commands.h"
#include "core/figures/scene/walk.h"

namespace shapescope::gui::shapes {

// What the pointer, the keys and the tools can do to a scene view during one frame.
struct Controller {
  static constexpr double kZoomStep = 1.25;

  SceneView& scene_view;
  SelectionHistory& history;
  const Document& document;
  Commands& commands;

  void select(figures::Subject subject, bool reveal = false) const;
  void walk(figures::Heading heading) const;
  // Through the history: -1 is back, 1 is forward.
  void go(int step) const;
  // A second time ends the trace.
  void trace(AxisRef axis) const;

  // The subject if it is a block, else the block around it; kNoEntry if there is none.
  EntryId block_at(figures::Subject subject) const;
  void toggle(EntryId block) const;
  void open_all(bool open) const { commands.emplace_back(set_all_blocks(document, open)); }
  void toggle_auxiliary() const { commands.emplace_back(shapes::toggle_auxiliary(document)); }

  // About the middle of the view.
  void zoom_to(double zoom) const;
  void zoom_by(double factor) const { zoom_to(scene_view.camera.goal_zoom() * factor); }
};

}  // namespace shapescope::gui::shapes
