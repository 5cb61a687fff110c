#pragma once

#include <memory>

#include "app/gui/shapes/commands.h"
#include "app/gui/tab.h"

namespace shapescope::gui::shapes {

enum class View { kGraph, kTable, kBlocks };

// The Graph and Blocks views of one document, with their cameras.
class Canvas {
 public:
  virtual ~Canvas() = default;

  // `view` is kGraph or kBlocks. It makes its own panel.
  virtual void draw(View view, const ui::Rect& area, const Document& document, Commands& commands) = 0;
  // Adds to the File menu.
  virtual void draw_export_items(const Document& document) = 0;
};

std::unique_ptr<Canvas> make_canvas(Host& host);

std::vector<KeyHelp> canvas_keys();

}  // namespace shapescope::gui::shapes
