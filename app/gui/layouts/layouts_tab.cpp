#include "app/gui/tab.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui {
namespace {

class LayoutsTab : public Tab {
 public:
  void draw(ui::Rect area) override {
    const ui::Panel panel("Layouts", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kGridView, "Layouts", "This tab is not built yet.");
  }

  bool receive(const Request& request) override { return std::holds_alternative<OpenInLayouts>(request); }
};

}  // namespace

TabDescription layouts_tab() {
  return {.name = "Layouts",
          .tip = "How a tensor lies in memory",
          .icon = ui::Icon::kGridView,
          .create = [](Host&, const cli::Arguments&) { return std::make_unique<LayoutsTab>(); }};
}

}  // namespace shapescope::gui
