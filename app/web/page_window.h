#pragma once

#include "app/gui/shell/window.h"

namespace shapescope::web {

// The page's canvas, and the input that the page sends for it.
class PageWindow final : public gui::AppWindow {
 public:
  // Throws Error if there is no WebGL 2.
  PageWindow();

  ImVec2 size() const override { return size_; }
  float monitor_scale() const override { return scale_; }
  void set_fullscreen(bool fullscreen) override;

  using AppWindow::add_drop;
  using AppWindow::add_key;
  using AppWindow::input;
  void resize(ImVec2 size, float ratio);
  void move(ImVec2 pointer);
  // A finger scrolls what can be scrolled its way, and otherwise drags.
  void begin_swipe(ImVec2 direction);
  void end_swipe();
  void paste(std::string text);

  // After a step: tells the page what has changed of the pointer's shape, the keyboard's use and unsaved work.
  void report(bool has_unsaved_work);

 private:
  void begin_platform_frame() override;
  void swap_buffers() override;
  const char* clipboard_text();

  ImVec2 size_;
  float scale_ = 1;
  double last_frame_at_ = 0;
  ImVec2 pointer_;
  ImGuiID swiped_window_ = 0;  // that is being scrolled
  ImVec2 scroll_under_finger_;
  std::string clipboard_;
  bool is_pasted_ = false;  // so the browser need not ask the user
  bool fullscreen_ = false;
  std::string reported_;
};

}  // namespace shapescope::web
