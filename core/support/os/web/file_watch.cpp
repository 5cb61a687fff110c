#include "core/support/os/file_watch.h"

namespace shapescope {

// A page gets a file as it was when it was chosen.
// NOLINTNEXTLINE(performance-unnecessary-value-param): the other systems keep it.
FileWatch::FileWatch(const std::string& /*path*/, std::function<void()> /*on_change*/) {}

}  // namespace shapescope
