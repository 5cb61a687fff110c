#pragma once

#include <memory>

#include "app/gui/shapes/document.h"

namespace shapescope::gui::shapes {

// The inspector's teaching diagrams for one document. They draw at the cursor, as wide as the panel, under a
// ui::section of their own, and draw nothing for a layer that has no diagram.
class Diagrams {
 public:
  virtual ~Diagrams() = default;

  // Which input cells make an output cell. It follows the formula.
  virtual void draw_cells(const Document& document, LayerId layer) = 0;
  // The receptive field over the model's input. It follows the costs.
  virtual void draw_receptive_field(const Document& document, LayerId layer) = 0;
};

std::unique_ptr<Diagrams> make_diagrams();

}  // namespace shapescope::gui::shapes
