#include "app/gui/ui/frame.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "app/gui/ui/focus.h"
#include "core/support/ranges.h"

namespace shapescope::gui::ui {
namespace {

struct FrameState {
  int key = GLFW_KEY_UNKNOWN;
  int mods = 0;
  bool typing = false;
  bool covered = false;
  FrameWishes wishes;
} frame_state;

bool text_field_needs(int key, int mods) {
  if ((key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12) || key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN) return false;
  static constexpr std::array kEditing{GLFW_KEY_A, GLFW_KEY_C,    GLFW_KEY_V,     GLFW_KEY_X,    GLFW_KEY_Y,
                                       GLFW_KEY_Z, GLFW_KEY_LEFT, GLFW_KEY_RIGHT, GLFW_KEY_HOME, GLFW_KEY_END};
  return (mods & kCtrl) == 0 || ranges::find(kEditing, key) != kEditing.end();
}

}  // namespace

bool key_pressed(int key, int mods) {
  if (frame_state.key != key || frame_state.mods != mods) return false;
  frame_state.key = GLFW_KEY_UNKNOWN;
  return true;
}

bool shortcut(int key, int mods) {
  return !frame_state.covered && !(frame_state.typing && text_field_needs(key, mods)) && key_pressed(key, mods);
}

void animate() { frame_state.wishes.animating = true; }

void redraw_after(double seconds) {
  frame_state.wishes.delay = std::min(seconds, frame_state.wishes.delay.value_or(seconds));
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void begin_frame(const FrameInput& input) {
  const bool pressed = input.key && input.key->action != GLFW_RELEASE;
  const int key = pressed ? input.key->key : GLFW_KEY_UNKNOWN;
  frame_state = {.key = key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key,
                 .mods = input.mods & (kCtrl | kShift | kAlt),
                 .typing = ImGui::GetIO().WantTextInput,
                 .covered = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)};
  begin_focus_frame();
}

FrameWishes frame_wishes() { return frame_state.wishes; }

}  // namespace shapescope::gui::ui
