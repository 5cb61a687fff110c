#include "app/gui/ui/keyboard.h"

#include <GLFW/glfw3.h>
#include <gtest/gtest.h>

#include "app/gui/ui/input_queue.h"

namespace shapescope::gui::ui {
namespace {

constexpr Keyboard kPcKeyboard{.is_mac = false, .in_browser = false};
constexpr Keyboard kMacKeyboard{.is_mac = true, .in_browser = false};
constexpr Keyboard kMacBrowserKeyboard{.is_mac = true, .in_browser = true};

TEST(Keyboard, CommandIsCtrlOnAMacAlone) {
  const KeyChord redo{GLFW_KEY_Z, GLFW_MOD_SUPER | GLFW_MOD_SHIFT};
  EXPECT_EQ(as_pc_chord(redo, kMacKeyboard, false), (KeyChord{GLFW_KEY_Z, GLFW_MOD_CONTROL | GLFW_MOD_SHIFT}));
  EXPECT_EQ(as_pc_chord(redo, kPcKeyboard, false), redo);
}

TEST(Keyboard, AMacMovesThroughTextInItsOwnWay) {
  const KeyChord option_left{GLFW_KEY_LEFT, GLFW_MOD_ALT};
  EXPECT_EQ(as_pc_chord(option_left, kMacKeyboard, true), (KeyChord{GLFW_KEY_LEFT, GLFW_MOD_CONTROL}));
  EXPECT_EQ(as_pc_chord(option_left, kMacKeyboard, false), option_left);
  EXPECT_EQ(as_pc_chord({GLFW_KEY_RIGHT, GLFW_MOD_SUPER}, kMacKeyboard, true), (KeyChord{GLFW_KEY_END, 0}));
}

TEST(Keyboard, LabelsNameTheKeysThatWork) {
  const std::string keys = "Ctrl+Z, Ctrl+W, Ctrl+Tab, Ctrl+M, Alt+Up";
  EXPECT_EQ(own_keys(keys, kPcKeyboard), keys);
  EXPECT_EQ(own_keys(keys, kMacKeyboard), "Cmd+Z, Cmd+W, Ctrl+Tab, Ctrl+M, Option+Up");
  EXPECT_EQ(own_keys(keys, kMacBrowserKeyboard), "Cmd+Z, Option+W, Option+M, Ctrl+M, Option+Up");
  EXPECT_EQ(as_pc_chord({GLFW_KEY_M, GLFW_MOD_ALT}, kMacBrowserKeyboard, false),
            (KeyChord{GLFW_KEY_TAB, GLFW_MOD_CONTROL}));
}

TEST(Keyboard, AKeyUnderCommandIsLetGoWithoutARelease) {
  own_keyboard() = kMacKeyboard;
  InputQueue queue;
  // The key that has the Z on a German keyboard.
  queue.key({.key = GLFW_KEY_Y, .action = GLFW_PRESS, .letter = 'z'}, GLFW_MOD_SUPER, false);
  own_keyboard() = {};
  for (const int action : {GLFW_PRESS, GLFW_RELEASE}) {
    const FrameInput frame = queue.take();
    ASSERT_TRUE(frame.key);
    EXPECT_EQ(frame.key->key, GLFW_KEY_Z);
    EXPECT_EQ(frame.key->action, action);
    EXPECT_EQ(frame.mods, GLFW_MOD_CONTROL);
  }
  EXPECT_TRUE(queue.empty());
}

}  // namespace
}  // namespace shapescope::gui::ui
