#include "app/gui/ui/input_queue.h"

#include <GLFW/glfw3.h>

namespace shapescope::gui::ui {
namespace {

int modifier_of(int key) {
  if (key == GLFW_KEY_LEFT_CONTROL || key == GLFW_KEY_RIGHT_CONTROL) return GLFW_MOD_CONTROL;
  if (key == GLFW_KEY_LEFT_SHIFT || key == GLFW_KEY_RIGHT_SHIFT) return GLFW_MOD_SHIFT;
  return key == GLFW_KEY_LEFT_ALT ? GLFW_MOD_ALT : 0;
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
  held_.mods = mods;
  frame_for(Change::kSwitch);
}

void InputQueue::scroll(ImVec2 amount) {
  ImVec2& wheel = frame_for(Change::kScroll).wheel;
  wheel = {wheel.x + amount.x, wheel.y + amount.y};
}

void InputQueue::key(KeyEvent event, int mods) {
  // X11 reports the modifiers as they were before the key changed them.
  held_.mods = event.action == GLFW_RELEASE ? mods & ~modifier_of(event.key) : mods | modifier_of(event.key);
  frame_for(Change::kSwitch).key = event;
}

void InputQueue::character(unsigned code) { frame_for(Change::kCharacter).characters.push_back(code); }

FrameInput InputQueue::take() {
  if (frames_.empty()) return held_;
  FrameInput first = std::move(frames_.front());
  frames_.pop_front();
  return first;
}

}  // namespace shapescope::gui::ui
