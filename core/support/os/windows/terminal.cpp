#include "core/support/os/terminal.h"

#include "core/support/os/windows/api.h"

namespace shapescope {
namespace {

bool enable_escape_sequences(HANDLE console) {
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace

std::optional<Terminal> measured_terminal() {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(output, &screen) == 0) return std::nullopt;
  return Terminal{.columns = static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left + 1),
                  .lines = static_cast<size_t>(screen.srWindow.Bottom - screen.srWindow.Top + 1),
                  .colour = enable_escape_sequences(output)};
}

bool standard_error_is_terminal() { return enable_escape_sequences(GetStdHandle(STD_ERROR_HANDLE)); }

}  // namespace shapescope
