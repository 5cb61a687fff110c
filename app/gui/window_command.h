#pragma once

#include "app/cli/command.h"

namespace shapescope::gui {

// What runs when the command line names no command.
cli::Command window_command();

}  // namespace shapescope::gui
