#pragma once

#include <string>
#include <string_view>

#include "core/support/os/system.h"

// Panels name their keys as on a PC. This fits them to a Mac and to a browser.
namespace shapescope::gui::ui {

struct Keyboard {
  bool is_mac = kSystem == System::kMacos;
  bool in_browser = kSystem == System::kBrowser;
};
// A page learns only when it starts that it is on a Mac.
Keyboard& own_keyboard();

// In GLFW's codes.
struct KeyChord {
  int key;
  int mods;
  bool operator==(const KeyChord&) const = default;
};

// Command counts as Ctrl, and Ctrl stays what it is.
int as_pc_mods(int mods, const Keyboard& keyboard);
// What a panel knows this chord as. `typing` says that a text field is in use.
KeyChord as_pc_chord(KeyChord chord, const Keyboard& keyboard, bool typing);

// One of our own texts with its keys as the user has them: "Undo (Ctrl+Z)" becomes "Undo (Cmd+Z)".
std::string own_keys(std::string_view text, const Keyboard& keyboard = own_keyboard());

}  // namespace shapescope::gui::ui
