#include "app/gui/shell/window_loop.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "app/gui/ui/frame.h"
#include "app/gui/ui/probe.h"
#include "core/support/error.h"

namespace shapescope::gui {

WindowLoop::WindowLoop(AppWindow& window, Host& host, const flags::Arguments& arguments)
    : window_(window),
      host_(host),
      shell_(host, arguments),
      probe_path_(arguments.value("probe")),
      has_fixed_size_(arguments.has("window-size")) {
  if (probe_path_) ui::start_probing();
}

void WindowLoop::show_tab(const std::string& name) {
  shell_.update();
  host_.send(ShowTab{name});
}

std::optional<double> WindowLoop::step(SettingsFile& file) {
  constexpr double kFrameTime = 1.0 / 60;
  if (auto drop = window_.take_drop()) host_.send(OpenFiles{std::move(drop->paths), drop->x});
  const double began = ui::seconds_now();
  const bool still = draw_until_still();
  window_.present();
  if (probe_path_) write_probe(still && !waiting_for_work_);
  if (!ImGui::IsAnyMouseDown()) save_settings(file);
  if (!has_fixed_size_) window_.set_fullscreen(host_.presenting);
  return still ? ui::frame_wishes().delay : began + kFrameTime - ui::seconds_now();
}

bool WindowLoop::draw_frame() {
  shell_.update();
  const std::pair look(host_.settings.theme,
                       host_.settings.scale == 0 ? window_.monitor_scale() : host_.settings.scale);
  if (std::exchange(look_, look) != look) ui::apply_theme(look.first, look.second);
  ui::load_wanted_letters();
  window_.begin_frame();
  shell_.draw();
  probe_lines_ = ui::take_probe_lines();
  waiting_for_work_ = Worker::any_busy();
  return window_.end_frame() || ui::lacks_letters();
}

// A click takes a few frames to have its whole effect. They cost little, as only the last reaches the screen.
bool WindowLoop::draw_until_still() {
  constexpr int kMostFrames = 6;
  while (window_.has_input()) draw_frame();
  int unchanged = 0;
  for (int frame = 0; frame < kMostFrames && unchanged < 2; ++frame) {
    unchanged = draw_frame() ? 0 : unchanged + 1;
    if (frame > 0 && ui::frame_wishes().animating) return false;
  }
  return unchanged == 2;
}

void WindowLoop::save_settings(SettingsFile& file) {
  try {
    file.save(host_.settings);
  } catch (const Error& error) {
    host_.send(ShowMessage{fmt::format("Settings will not be kept: {}", error.what()), ui::Tone::kWarning});
    ui::wake_window();
  }
}

void WindowLoop::write_probe(bool idle) {
  const std::string draft = *probe_path_ + ".part";
  std::ofstream(draft) << fmt::format("{} {} {}\n", idle ? "idle" : "busy", window_.pauses_seen(), ++wakes_)
                       << probe_lines_;
  std::filesystem::rename(draft, *probe_path_);
}

}  // namespace shapescope::gui
