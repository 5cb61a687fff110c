#include "app/gui/tab.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui {
namespace {

class DiffTab : public Tab {
 public:
  void draw(ui::Rect area) override {
    const ui::Panel panel("Diff", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kCompareArrows, "Diff", "This tab is not built yet.");
  }

  bool receive(const Request& request) override { return std::holds_alternative<CompareModels>(request); }
};

}  // namespace

TabDescription diff_tab() {
  return {.name = "Diff",
          .tip = "Where two models differ",
          .icon = ui::Icon::kCompareArrows,
          .create = [](Host&, const cli::Arguments&) { return std::make_unique<DiffTab>(); }};
}

}  // namespace shapescope::gui
