#include "app/gui/shapes/canvas/canvas.h"

#include "app/gui/ui/ui.h"

namespace shapescope::gui::shapes {
namespace {

class EmptyCanvas : public Canvas {
 public:
  void draw(View /*view*/, const ui::Rect& area, const Document& /*document*/, Commands& /*commands*/) override {
    const ui::Panel panel("Canvas", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kAccountTree, "Canvas", "This view is not built yet.");
  }
  void draw_export_items(const Document& /*document*/) override {}
};

}  // namespace

std::unique_ptr<Canvas> make_canvas(Host& /*host*/) { return std::make_unique<EmptyCanvas>(); }

std::vector<KeyHelp> canvas_keys() { return {}; }

}  // namespace shapescope::gui::shapes
