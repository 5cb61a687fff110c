#pragma once

#include <cstddef>
#include <optional>

namespace shapescope {

struct Terminal {
  size_t columns = 80;
  size_t lines = 24;
  bool colour = false;
};

// Nothing if standard output is a pipe or a file. NO_COLOR and TERM=dumb turn colour off.
std::optional<Terminal> standard_output_terminal();

// Whether it is one that understands escape sequences.
bool standard_error_is_terminal();

// What the system says of standard output, with 0 for a size that it does not know.
std::optional<Terminal> measured_terminal();

}  // namespace shapescope
