#pragma once

#include "app/gui/shell/shell.h"
#include "app/gui/shell/window.h"

namespace shapescope::gui {

// Runs the shell in a window. Its caller sleeps between the steps.
class WindowLoop {
 public:
  WindowLoop(AppWindow& window, Host& host, const flags::Arguments& arguments);

  // After the files have brought their own tabs to the front.
  void show_tab(const std::string& name);
  // Takes the input and shows its effect. Returns the seconds until the next step; nothing if only an event brings one.
  std::optional<double> step(SettingsFile& file);
  // Draws, without showing it. Returns whether the picture has stopped changing.
  bool draw_until_still();
  bool is_waiting_for_work() const { return waiting_for_work_; }
  void save_settings(SettingsFile& file);
  const Shell& shell() const { return shell_; }

 private:
  bool draw_frame();
  void write_probe(bool idle);

  AppWindow& window_;
  Host& host_;
  Shell shell_;
  std::optional<std::pair<ui::Theme, float>> look_;
  bool waiting_for_work_ = false;
  std::optional<std::string> probe_path_;
  bool has_fixed_size_;  // so presenting does not fill the screen
  std::string probe_lines_;
  int wakes_ = 0;
};

}  // namespace shapescope::gui
