#include "app/gui/shell/platform.h"

#include "app/gui/ui/frame.h"

namespace shapescope::gui {

void ui::wake_window() { glfwPostEmptyEvent(); }

void ask_for_paths([[maybe_unused]] const PathQuestion& question,
                   [[maybe_unused]] const std::function<void(const std::vector<std::string>&)>& chosen) {
  if constexpr (kHasSystemDialog) {
    if (const std::vector<std::string> paths = ask_system_for_paths(question); !paths.empty()) chosen(paths);
  }
}

}  // namespace shapescope::gui
