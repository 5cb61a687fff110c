#include "app/gui/ui/popups.h"

#include <imgui_internal.h>

#include <cmath>
#include <string>

#include "app/gui/ui/controls.h"
#include "app/gui/ui/focus.h"
#include "app/gui/ui/frame.h"
#include "app/gui/ui/keyboard.h"
#include "app/gui/ui/panels.h"

namespace shapescope::gui::ui {
namespace {

const MenuVisitor* menu_visitor = nullptr;

}  // namespace

void visit_menu(const std::function<void()>& draw_items, const MenuVisitor& visit) {
  menu_visitor = &visit;
  draw_items();
  menu_visitor = nullptr;
}

Menu::Menu(std::string_view name, bool open_now, const std::optional<ScreenRect>& anchor) : region_("Menu") {
  const std::string id = "menu " + std::string(name);
  if (open_now) ImGui::OpenPopup(id.c_str());
  open_ = ImGui::IsPopupOpen(id.c_str());
  if (!open_) return;
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  float room = display.y - px(16);
  if (anchor) {
    const bool upward = anchor->max.y > display.y * 0.66F;
    const bool leftward = anchor->min.x > display.x - px(280);
    room = (upward ? anchor->min.y : display.y - anchor->max.y) - px(12);
    ImGui::SetNextWindowPos(
        {leftward ? anchor->max.x : anchor->min.x, upward ? anchor->min.y - px(3) : anchor->max.y + px(3)},
        ImGuiCond_Always, {leftward ? 1.0F : 0.0F, upward ? 1.0F : 0.0F});
  }
  ImGui::SetNextWindowSizeConstraints({anchor ? anchor->width() : 0, 0}, {display.x, room});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(5), px(5)});
  open_ = ImGui::BeginPopup(id.c_str(), ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (open_) ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
}

Menu::~Menu() {
  if (!open_) return;
  if (key_pressed(GLFW_KEY_ESCAPE)) ImGui::CloseCurrentPopup();
  if (key_pressed(GLFW_KEY_DOWN)) move_focus(1);
  if (key_pressed(GLFW_KEY_UP)) move_focus(-1);
  ImGui::PopStyleVar();
  ImGui::EndPopup();
}

bool menu_item(std::string_view name, std::string_view tip, const MenuItemStyle& style) {
  if (menu_visitor != nullptr)
    return (ImGui::GetCurrentContext()->CurrentItemFlags & ImGuiItemFlags_Disabled) == 0 &&
           (*menu_visitor)(name, tip, style);
  const std::string note = style.note.starts_with("Ctrl+") ? own_keys(style.note) : std::string(style.note);
  const float note_room = note.empty() ? 0 : text_width(note) + px(28);
  const float needed = std::min(text_width(name), px(420)) + note_room + px(46);
  // The row spans the menu, but only what it needs counts towards the menu's width.
  float& widest = ImGui::GetCurrentWindow()->DC.CursorMaxPos.x;
  const float wanted = std::max(widest, ImGui::GetCursorScreenPos().x + needed);
  const bool pressed = hit_area(name, {std::max(needed, resolved_width(kFill)), px(27)}, tip);
  widest = wanted;

  ScreenRect row = last_item();
  if (ImGui::IsItemHovered()) fill_rect(row, with_alpha(colors().accent, kTint), px(5));
  const ImVec2 mark = cut(row, Side::kLeft, px(32)).center();
  if (style.checked) {
    draw_icon(mark, Icon::kCheck, colors().accent);
  } else if (style.icon != Icon::kNone) {
    draw_icon(mark, style.icon, colors().muted);
  }
  cut(row, Side::kRight, px(10));
  draw_text(cut(row, Side::kRight, note_room), note, {.color = colors().faint, .align = TextAlign::kRight});
  draw_text(row, name);
  if (pressed && !style.keep_open) ImGui::CloseCurrentPopup();
  return pressed;
}

void menu_heading(std::string_view title) {
  if (menu_visitor != nullptr) return;
  ImGui::Dummy({text_width(title, Font::kSmall) + px(16), px(24)});
  draw_text(last_item().inset(px(8), 0), title, muted(Font::kSmall));
}

void menu_separator() {
  if (menu_visitor != nullptr) return;
  const ScreenRect line = ScreenRect::at({free_area().min.x, free_area().min.y + px(4)}, {free_area().width(), 1});
  fill_rect(line, is_dark() ? colors().outline : colors().border);
  ImGui::Dummy({0, px(9)});
}

Dialog::Dialog(std::string_view title, ImVec2 size) : region_("Dialog") {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  if (!ImGui::IsPopupOpen("dialog")) ImGui::OpenPopup("dialog");
  ImGui::SetNextWindowPos({std::floor(display.x / 2), std::floor(display.y / 2)}, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(px(size.x), display.x - px(24)), std::min(px(size.y), display.y - px(24))});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(18), px(16)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(10));
  ImGui::PushStyleColor(ImGuiCol_PopupBg, colors().panel);
  begun_ = ImGui::BeginPopupModal("dialog", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(2);
  // A fade would need frames that nothing else asks for.
  ImGui::GetCurrentContext()->DimBgRatio = 1;

  label(title, {.font = Font::kTitle});
  same_line_right(ImGui::GetFrameHeight());
  dismissed_ = icon_button(Icon::kClose, "Close dialog", "Close (Esc)") || key_pressed(GLFW_KEY_ESCAPE);
}

Dialog::~Dialog() {
  if (begun_) ImGui::EndPopup();
}

}  // namespace shapescope::gui::ui
