#pragma once

#include "app/cli/command.h"

namespace shapescope::cli {

// One for each file in commands/.
std::vector<Command> all_commands();

// Runs the command that the first word names, or else `window`, and returns the exit status.
int run_program(std::span<const std::string> words, const Command& window, const Console& console);

// Stands in for the window in a build that has none.
Command missing_window();

}  // namespace shapescope::cli
