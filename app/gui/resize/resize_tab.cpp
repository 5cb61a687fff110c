#include "app/gui/tab.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui {
namespace {

class ResizeTab : public Tab {
 public:
  void draw(ui::Rect area) override {
    const ui::Panel panel("Resize", area, ui::PanelKind::kPage);
    ui::empty_state(ui::Icon::kPhotoSizeSelectLarge, "Resize", "This tab is not built yet.");
  }

  bool receive(const Request& request) override { return std::holds_alternative<OpenImage>(request); }
};

}  // namespace

TabDescription resize_tab() {
  return {.name = "Resize",
          .tip = "How libraries resize an image",
          .icon = ui::Icon::kPhotoSizeSelectLarge,
          .create = [](Host&, const cli::Arguments&) { return std::make_unique<ResizeTab>(); }};
}

}  // namespace shapescope::gui
