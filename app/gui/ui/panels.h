#pragma once

#include <optional>
#include <string_view>

#include "app/gui/ui/probe.h"
#include "app/gui/ui/text.h"

namespace shapescope::gui::ui {

// In the current window, and dimmed under Disabled.
void fill_rect(const Rect& box, ImU32 color, float rounding = 0);
void outline_rect(const Rect& box, ImU32 color, float rounding = 0);

// Cuts a strip off `area`, with a line between them that can be dragged. `size` is the strip's at 100%.
Rect split(Rect& area, Side side, std::string_view name, float& size);

enum class PanelKind {
  kSide,    // tinted, padded, scrolls
  kPage,    // on the canvas colour, padded, scrolls
  kBar,     // one line of controls over a rule; toolbar_height() tall
  kCanvas,  // on the canvas colour, with no padding and no scrolling
};
float toolbar_height();

// A part of the window. Controls drawn while it lives go inside, and tests can look in it by its name.
class Panel {
 public:
  Panel(std::string_view name, const Rect& place, PanelKind kind = PanelKind::kSide);
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
  ~Panel();

 private:
  ProbeRegion region_;
};

// if (const Menu menu("Export", button(...)); menu) { menu_item(...) }
class Menu {
 public:
  // Opens when `open_now`: under `anchor`, or else at the pointer.
  Menu(std::string_view name, bool open_now, const std::optional<Rect>& anchor = std::nullopt);
  Menu(const Menu&) = delete;
  Menu& operator=(const Menu&) = delete;
  ~Menu();

  explicit operator bool() const { return open_; }

 private:
  ProbeRegion region_;
  bool open_;
};

struct MenuItemStyle {
  Icon icon = Icon::kNone;
  std::string_view note;  // on the right: the keys, or a detail
  bool checked = false;
  bool keep_open = false;
};
bool menu_item(std::string_view name, std::string_view tip, const MenuItemStyle& style = {});
void menu_heading(std::string_view title);
void menu_separator();

// A modal window with a title. It is up on every frame on which one is made; `size` is at 100%.
class Dialog {
 public:
  Dialog(std::string_view title, ImVec2 size);
  Dialog(const Dialog&) = delete;
  Dialog& operator=(const Dialog&) = delete;
  ~Dialog();

  // Escape or the close button. Call close() when it will not be made again.
  bool dismissed() const { return dismissed_; }
  static void close() { ImGui::CloseCurrentPopup(); }

 private:
  ProbeRegion region_;
  bool begun_ = false;
  bool dismissed_ = false;
};

}  // namespace shapescope::gui::ui
