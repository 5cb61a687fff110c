#pragma once

#include "app/cli/command.h"

// What gets installed beside the program, made from the description of its commands.
namespace shapescope::cli {

// In roff.
std::string man_page(const Command& window, std::span<const Command> commands);

// For bash, zsh or fish; throws Error for any other shell.
std::string completion_script(std::string_view shell, const Command& window, std::span<const Command> commands);

}  // namespace shapescope::cli
