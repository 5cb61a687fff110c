#pragma once

#include <GLFW/glfw3.h>

#include <optional>

#include "app/gui/ui/input_queue.h"

// What a panel may ask of the frame that is being drawn. The window sleeps unless input arrives, a worker finishes or
// one of these asks for more.
namespace shapescope::gui::ui {

inline constexpr int kCtrl = GLFW_MOD_CONTROL;
inline constexpr int kShift = GLFW_MOD_SHIFT;
inline constexpr int kAlt = GLFW_MOD_ALT;

// True once for each press or repeat of a GLFW_KEY_ with exactly these modifiers; the first to ask gets it. Never true
// under a menu or a dialog, nor for a key that the text field in use needs.
bool shortcut(int key, int mods = 0);
// The same without those exceptions, for the dialog or the field itself.
bool key_pressed(int key, int mods = 0);

// Draws again at once. Call it on each frame of an animation; screenshots and tests wait for it to end.
void animate();
// Draws again after a delay, for which nothing waits.
void redraw_after(double seconds);
// From any thread.
void wake_window();
// Since any fixed moment.
double seconds_now();

// For the window's loop.
struct FrameWishes {
  bool animating = false;
  std::optional<double> delay;
};
void begin_frame(const FrameInput& input);
FrameWishes frame_wishes();

}  // namespace shapescope::gui::ui
