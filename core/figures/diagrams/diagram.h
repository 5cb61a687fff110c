#pragma once

#include "core/figures/diagrams/element_map.h"
#include "core/figures/drawing.h"
#include "core/figures/palette.h"
#include "core/graph/inference.h"

namespace shapescope::figures {

// One step of a layer, element by element.
struct Diagram {
  ElementMap map;
  std::vector<std::string> names;  // of the inputs
  std::string verb;                // what an output element does with its inputs: "is the largest of"
  Hue hue = Hue::kPlain;
};

// Nothing for an operation that has no diagram, or whose sizes are not known.
std::optional<Diagram> diagram_of(const Inference& inference, LayerId layer, size_t step);

// A drawing that answers to the pointer. Its top left corner is at 0, 0.
struct Figure {
  DisplayList list;
  std::string caption;  // about the lit elements
  Rect output;          // where the output's elements are
};

// Lights the element under the pointer and those that it is made from, or goes into. Without one, the first output
// element.
Figure figure_of(const Diagram& diagram, double width, const Palette& palette, std::optional<Point> pointer);

}  // namespace shapescope::figures
