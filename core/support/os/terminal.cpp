#include "core/support/os/terminal.h"

#include <cstdlib>

#include "core/support/text.h"

namespace shapescope {

std::optional<Terminal> standard_output_terminal() {
  const std::optional<Terminal> measured = measured_terminal();
  if (!measured) return std::nullopt;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  Terminal terminal{.colour = measured->colour && variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
  // POSIX lets the variables override the terminal. A serial line or a new pseudo-terminal has no size.
  const auto measure = [&](size_t& extent, const char* name, size_t own) {
    const int64_t stated = parse_integer(variable(name)).value_or(0);
    if (stated > 0 || own > 0) extent = stated > 0 ? static_cast<size_t>(stated) : own;
  };
  measure(terminal.columns, "COLUMNS", measured->columns);
  measure(terminal.lines, "LINES", measured->lines);
  return terminal;
}

}  // namespace shapescope
