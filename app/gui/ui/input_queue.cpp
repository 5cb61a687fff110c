#include "app/gui/ui/input_queue.h"

#include <GLFW/glfw3.h>

#include <utility>

#include "app/gui/ui/keyboard.h"

namespace shapescope::gui::ui {
namespace {

int modifier_of(int key) {
  if (key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL) return GLFW_MOD_CONTROL;
  if (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT) return GLFW_MOD_SHIFT;
  if (key == GLFW_KEY_LEFT_SUPER || key == GLFW_KEY_RIGHT_SUPER) return GLFW_MOD_SUPER;
  return key == GLFW_KEY_LEFT_ALT ? GLFW_MOD_ALT : 0;
}

// Ctrl+Z is wherever the Z is printed.
int printed_key(const KeyEvent& event) {
  if (event.letter >= 'a' && event.letter <= 'z') return GLFW_KEY_A + (event.letter - 'a');
  if (event.letter == '+' || event.letter == '=') return GLFW_KEY_EQUAL;
  return event.letter == '-' ? GLFW_KEY_MINUS : event.key;
}

}  // namespace

FrameInput& InputQueue::frame_for(Change change) {
  if (frames_.empty() || change == Change::kSwitch || change != last_change_) frames_.push_back(held_);
  last_change_ = change;
  return frames_.back();
}

void InputQueue::move(ImVec2 pointer) { frame_for(Change::kMove).pointer = held_.pointer = pointer; }

void InputQueue::button(int button, bool down, int mods) {
  if (button >= kMouseButtons) return;
  held_.buttons.at(button) = down;
  held_.mods = as_pc_mods(mods, own_keyboard());
  frame_for(Change::kSwitch);
}

void InputQueue::scroll(ImVec2 amount) {
  ImVec2& wheel = frame_for(Change::kScroll).wheel;
  wheel = {wheel.x + amount.x, wheel.y + amount.y};
}

void InputQueue::modifiers(int mods) {
  const int own = as_pc_mods(mods, own_keyboard());
  if (std::exchange(held_.mods, own) != own) frame_for(Change::kSwitch);
}

void InputQueue::key(KeyEvent event, int mods, bool typing) {
  // X11 reports the modifiers as they were before the key changed them.
  mods = event.action == GLFW_RELEASE ? mods & ~modifier_of(event.key) : mods | modifier_of(event.key);
  held_.mods = as_pc_mods(mods, own_keyboard());
  event.key = printed_key(event);
  const KeyChord pressed{event.key, mods};
  const KeyChord chord = as_pc_chord(pressed, own_keyboard(), typing);
  if (chord == pressed || event.action == GLFW_RELEASE) return void(frame_for(Change::kSwitch).key = event);
  // The key that stands in for it is let go at once: no release would come for it, nor does one under Command.
  for (const int action : {GLFW_PRESS, GLFW_RELEASE}) {
    FrameInput& frame = frame_for(Change::kSwitch);
    frame.key = {.key = chord.key, .scancode = event.scancode, .action = action};
    frame.mods = chord.mods;
  }
}

void InputQueue::character(unsigned code) { frame_for(Change::kCharacter).characters.push_back(code); }

FrameInput InputQueue::take() {
  if (frames_.empty()) return held_;
  FrameInput first = std::move(frames_.front());
  frames_.pop_front();
  return first;
}

}  // namespace shapescope::gui::ui
