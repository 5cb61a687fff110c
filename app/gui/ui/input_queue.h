#pragma once

#include <imgui.h>

#include <array>
#include <cfloat>
#include <deque>
#include <optional>
#include <vector>

namespace shapescope::gui::ui {

inline constexpr int kMouseButtons = 3;
inline ImVec2 no_pointer() { return {-FLT_MAX, -FLT_MAX}; }

// In GLFW's codes.
struct KeyEvent {
  int key;
  int scancode;
  int action;
  char letter = 0;  // what is printed on it, in lower case, if that is one ASCII character
};

struct FrameInput {
  ImVec2 pointer = no_pointer();
  std::array<bool, kMouseButtons> buttons{};
  int mods = 0;
  ImVec2 wheel;
  std::optional<KeyEvent> key;
  std::vector<unsigned> characters;
};

// Deals input out to frames so that none holds two changes of a key or a button. Without it, ImGui 1.86 loses or
// reorders whatever arrives during one slow frame.
class InputQueue {
 public:
  void move(ImVec2 pointer);
  void button(int button, bool down, int mods);
  void scroll(ImVec2 amount);
  void modifiers(int mods);
  // `typing` says that a text field is in use.
  void key(KeyEvent event, int mods, bool typing);
  void character(unsigned code);

  bool empty() const { return frames_.empty(); }
  bool button_held() const { return held_.buttons != std::array<bool, kMouseButtons>{}; }
  // With nothing queued, the pointer and the buttons stay as they are.
  FrameInput take();

 private:
  enum class Change { kMove, kScroll, kCharacter, kSwitch };
  FrameInput& frame_for(Change change);

  FrameInput held_;
  std::deque<FrameInput> frames_;
  Change last_change_ = Change::kSwitch;
};

}  // namespace shapescope::gui::ui
