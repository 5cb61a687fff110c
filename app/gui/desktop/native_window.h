#pragma once

#include <array>

#include "app/gui/shell/window.h"

namespace shapescope::gui {

// Nothing if a window can be opened, or else the reason.
std::optional<std::string> connect_to_display();

// The system's dialog holds up this thread, so it comes between steps, once the menu that asked for it is gone.
// Throws Error.
void show_waiting_dialog();

// GLFW's window and its OpenGL context.
class NativeWindow final : public AppWindow {
 public:
  // In pixels. A hidden window has exactly this size; a shown one at most the screen's. Throws Error.
  NativeWindow(int width, int height, bool shown);
  ~NativeWindow() override;

  static float primary_monitor_scale();
  ImVec2 size() const override;
  float monitor_scale() const override;
  void set_fullscreen(bool fullscreen) override;

  // Whether the close button was pressed since the last call.
  bool take_close_request();
  // Sleeps until something happens, or at most this long.
  static void wait(std::optional<double> seconds);
  std::string screenshot_png() const;

 private:
  void begin_platform_frame() override;
  void swap_buffers() override;
  void install_callbacks();

  GLFWwindow* handle_;
  ImVec2 swapped_size_;
  std::array<int, 4> windowed_{};  // its place and size before it filled the screen
};

}  // namespace shapescope::gui
