#include "app/gui/tab.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui {
namespace {

class ShapesTab : public Tab {
 public:
  void draw(ui::Rect area) override {
    const ui::Panel panel("Shapes", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kAccountTree, "Shapes", "This tab is not built yet.");
  }

  bool receive(const Request& request) override { return std::holds_alternative<OpenModel>(request); }
};

}  // namespace

TabDescription shapes_tab() {
  return {.name = "Shapes",
          .tip = "How a model changes the shapes of its tensors",
          .icon = ui::Icon::kAccountTree,
          .create = [](Host&, const cli::Arguments&) { return std::make_unique<ShapesTab>(); }};
}

}  // namespace shapescope::gui
