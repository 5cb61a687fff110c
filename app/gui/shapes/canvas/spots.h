#pragma once

#include "app/gui/shapes/canvas/stage.h"

// Words for the places of a scene that answer to the pointer.
namespace shapescope::gui::shapes {

// In full and printable.
std::string name_of(const Stage& stage, figures::Subject subject);

std::string tip_of(const Stage& stage, const figures::Spot& spot);

// For tests: a node has its subject's name; then "Fold NAME", "Open NAME", "NAME: SHAPE" and "NAME axis 2".
void probe_spots(const Stage& stage, std::span<const figures::Spot> spots);

}  // namespace shapescope::gui::shapes
