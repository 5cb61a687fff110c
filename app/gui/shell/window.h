#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/gui/ui/frame.h"
#include "app/gui/ui/input_queue.h"

namespace shapescope::gui {

// What a window of the desktop and a page's canvas share: the ImGui context, and frames drawn with OpenGL. ImGui works
// in the pixels of the framebuffer.
class AppWindow {
 public:
  AppWindow(const AppWindow&) = delete;
  AppWindow& operator=(const AppWindow&) = delete;
  virtual ~AppWindow();

  virtual ImVec2 size() const = 0;
  // As the screen asks for it; it changes when the window moves to another.
  virtual float monitor_scale() const = 0;
  virtual void set_fullscreen(bool fullscreen) = 0;

  bool has_input() const { return !input_.empty(); }
  struct Drop {
    std::vector<std::string> paths;
    std::optional<float> x;
  };
  std::optional<Drop> take_drop();
  // Tests press Pause after their input, and wait for this count to follow.
  int pauses_seen() const { return pauses_seen_; }

  void begin_frame();
  // Returns whether the frame differs from the one before. Nothing reaches the screen yet.
  bool end_frame();
  // Shows the last frame, unless the screen already does.
  void present();

 protected:
  AppWindow();

  // Tells ImGui the display's size and the time that has passed.
  virtual void begin_platform_frame() = 0;
  virtual void swap_buffers() = 0;

  static void render();
  void forget_shown_frame() { shown_hash_.reset(); }
  ui::InputQueue& input() { return input_; }
  void add_key(const ui::KeyEvent& event, int mods);
  void add_drop(Drop drop) { drop_ = std::move(drop); }

 private:
  ui::InputQueue input_;
  std::optional<Drop> drop_;
  int pauses_seen_ = 0;
  size_t frame_hash_ = 0;
  std::optional<size_t> shown_hash_;
};

}  // namespace shapescope::gui
