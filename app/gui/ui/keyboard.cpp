#include "app/gui/ui/keyboard.h"

#include <GLFW/glfw3.h>

#include "core/support/text.h"

namespace shapescope::gui::ui {
namespace {

// A browser keeps these for itself with Ctrl, so there they go with Alt. app/web/page/keys.js lets them through.
struct MovedKey {
  int with_ctrl;
  int with_alt;
  std::string_view label;
  std::string_view moved_label;
};
constexpr MovedKey kMovedKeys[] = {{GLFW_KEY_N, GLFW_KEY_N, "Ctrl+N", "Alt+N"},
                                   {GLFW_KEY_W, GLFW_KEY_W, "Ctrl+W", "Alt+W"},
                                   {GLFW_KEY_R, GLFW_KEY_R, "Ctrl+R", "Alt+R"},
                                   {GLFW_KEY_TAB, GLFW_KEY_M, "Ctrl+Tab", "Alt+M"}};

}  // namespace

Keyboard& own_keyboard() {
  static Keyboard keyboard;
  return keyboard;
}

int as_pc_mods(int mods, const Keyboard& keyboard) {
  return keyboard.is_mac && (mods & GLFW_MOD_SUPER) != 0 ? (mods & ~GLFW_MOD_SUPER) | GLFW_MOD_CONTROL : mods;
}

KeyChord as_pc_chord(KeyChord chord, const Keyboard& keyboard, bool typing) {
  const int shift = chord.mods & GLFW_MOD_SHIFT;
  if (keyboard.is_mac && typing) {
    const bool command = (chord.mods & GLFW_MOD_SUPER) != 0;
    if (command && chord.key == GLFW_KEY_LEFT) return {GLFW_KEY_HOME, shift};
    if (command && chord.key == GLFW_KEY_RIGHT) return {GLFW_KEY_END, shift};
    if (command && chord.key == GLFW_KEY_UP) return {GLFW_KEY_HOME, shift | GLFW_MOD_CONTROL};
    if (command && chord.key == GLFW_KEY_DOWN) return {GLFW_KEY_END, shift | GLFW_MOD_CONTROL};
    const bool goes_by_words =
        chord.key == GLFW_KEY_LEFT || chord.key == GLFW_KEY_RIGHT || chord.key == GLFW_KEY_BACKSPACE;
    if ((chord.mods & GLFW_MOD_ALT) != 0 && goes_by_words) return {chord.key, shift | GLFW_MOD_CONTROL};
  }
  for (const MovedKey& moved : kMovedKeys) {
    if (keyboard.in_browser && chord == KeyChord{moved.with_alt, GLFW_MOD_ALT})
      return {moved.with_ctrl, GLFW_MOD_CONTROL};
  }
  return {chord.key, as_pc_mods(chord.mods, keyboard)};
}

std::string own_keys(std::string_view text, const Keyboard& keyboard) {
  std::string own(text);
  for (const MovedKey& moved : kMovedKeys) {
    if (keyboard.in_browser) own = replace_all(own, moved.label, moved.moved_label);
  }
  if (!keyboard.is_mac) return own;
  own = replace_all(replace_all(own, "Ctrl+", "Cmd+"), "Alt+", "Option+");
  // With Command, these two are the system's.
  return replace_all(replace_all(own, "Cmd+Tab", "Ctrl+Tab"), "Cmd+M", "Ctrl+M");
}

}  // namespace shapescope::gui::ui
