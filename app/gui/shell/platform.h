#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/os/system.h"
#include "core/support/os/system_dialog.h"

// What the shell asks of the system around it. app/gui/desktop and app/web define these, and ui::wake_window().
namespace shapescope::gui {

inline constexpr bool kInBrowser = kSystem == System::kBrowser;
// Elsewhere the shell draws its own.
inline constexpr bool kHasSystemDialog = kSystem == System::kWindows || kInBrowser;

// Only with kHasSystemDialog. `chosen` is called now, later or never, and never with an empty list.
void ask_for_paths(const PathQuestion& question, const std::function<void(const std::vector<std::string>&)>& chosen);

// Only in a browser: puts a lesson into the page's address, and that on the clipboard.
void share_as_link(std::string_view lesson);

}  // namespace shapescope::gui
