#include "core/support/os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace shapescope {

std::optional<Terminal> measured_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return std::nullopt;
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return Terminal{.columns = size.ws_col, .lines = size.ws_row, .colour = true};
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace shapescope
