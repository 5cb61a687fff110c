#pragma once

#include "app/gui/shapes/canvas/scene_view.h"

// Words for the places of a scene that answer to the pointer.
namespace shapescope::gui::shapes {

// In full and printable.
std::string name_of(const SceneView& scene_view, figures::Subject subject);

std::string tip_of(const SceneView& scene_view, const figures::Spot& spot);

// For tests: a node has its subject's name; then "Fold NAME", "Open NAME", "NAME: SHAPE" and "NAME axis 2".
void probe_spots(const SceneView& scene_view, std::span<const figures::Spot> spots);

}  // namespace shapescope::gui::shapes
