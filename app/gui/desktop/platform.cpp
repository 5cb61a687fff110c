#include "app/gui/shell/platform.h"

#include <utility>

#include "app/gui/desktop/native_window.h"
#include "app/gui/ui/frame.h"

namespace shapescope::gui {
namespace {

std::function<void()> waiting_dialog;

}  // namespace

void ui::wake_window() { glfwPostEmptyEvent(); }

void ask_for_paths([[maybe_unused]] const PathQuestion& question,
                   [[maybe_unused]] const std::function<void(const std::vector<std::string>&)>& chosen) {
  if constexpr (kHasSystemDialog) {
    waiting_dialog = [question, chosen] {
      if (const std::vector<std::string> paths = ask_system_for_paths(question); !paths.empty()) chosen(paths);
    };
  }
}

void show_waiting_dialog() {
  if (!waiting_dialog) return;
  std::exchange(waiting_dialog, {})();
  ui::wake_window();
}

}  // namespace shapescope::gui
