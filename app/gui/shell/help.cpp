#include "app/gui/shell/help.h"

#include "app/gui/shell/platform.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui {
namespace {

void draw_key_list(std::string_view title, std::span<const KeyHelp> keys) {
  if (keys.empty()) return;
  ui::heading(title);
  for (const KeyHelp& key : keys) {
    if (kInBrowser && key.keys == "Ctrl+Q") continue;
    const std::string keys = ui::own_keys(key.keys);
    ImGui::Dummy({ui::px(170), ui::px(18)});
    const ui::ScreenRect cap =
        ui::ScreenRect::at({ui::last_item().min.x, ui::last_item().min.y - ui::px(2)},
                           {std::min(ui::text_width(keys, ui::Font::kSmall) + ui::px(12), ui::px(170)), ui::px(20)});
    ui::fill_rect(cap, ui::colors().raised, ui::px(4));
    ui::outline_rect(cap, ui::colors().outline, ui::px(4));
    ui::draw_text(cap, keys, {.font = ui::Font::kSmall, .align = ui::TextAlign::kCenter});
    ImGui::SameLine();
    ui::paragraph(key.action);
  }
}

}  // namespace

bool draw_help(std::span<const TabDescription> tabs) {
  static const std::vector<KeyHelp> kEverywhere{
      {"Ctrl+K", "Find any command"},
      {"Tab, then Enter", "Go from control to control, and press one; arrows move a slider"},
      {"Ctrl+O, Ctrl+N", "Open a model, an image or a lesson; start a new network"},
      {"Ctrl+S, Ctrl+M", "Save everything as a lesson; add a step to it"},
      {"Page Down, Page Up", "Go through a lesson"},
      {"F11", "Present"},
      {"Ctrl+1 to 4", "Go to a tab"},
      {"Ctrl+plus, Ctrl+minus", "Scale the window's contents"},
      {"Esc", "Close a menu, a dialog or a message"},
      {"F1", "Show this list"},
      {"Ctrl+Q", "Quit"}};
  const ui::Dialog dialog("Keys", {640, 680});
  {
    const ui::Panel panel("Keys", ui::free_area());
    draw_key_list("Everywhere", kEverywhere);
    for (const TabDescription& tab : tabs) draw_key_list(tab.name, tab.keys);
  }
  if (dialog.dismissed()) ui::Dialog::close();
  return !dialog.dismissed();
}

}  // namespace shapescope::gui
