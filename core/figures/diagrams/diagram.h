#pragma once

#include "core/figures/diagrams/cell_map.h"
#include "core/figures/drawing.h"
#include "core/figures/palette.h"
#include "core/graph/inference.h"

namespace shapescope::figures {

// One step of a layer, cell by cell.
struct Diagram {
  CellMap map;
  std::vector<std::string> names;  // of the inputs
  std::string verb;                // what an output cell does with its inputs: "is the largest of"
  Hue hue = Hue::kPlain;
};

// Nothing for an operation that has no diagram, or whose sizes are not known.
std::optional<Diagram> diagram_of(const Inference& inference, LayerId layer, size_t step);

// A drawing that answers to the pointer. Its top left corner is at 0, 0.
struct Figure {
  DisplayList list;
  std::string caption;  // about the lit cells
  Rect output;          // where the output's cells are
};

// Lights the cell under the pointer and those that it is made from, or goes into. Without one, the first output cell.
Figure figure_of(const Diagram& diagram, double width, const Palette& palette, std::optional<Point> pointer);

}  // namespace shapescope::figures
