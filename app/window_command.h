#pragma once

#include "app/flags/command.h"

namespace shapescope::gui {

// What runs when the command line names no command.
flags::Command window_command();

}  // namespace shapescope::gui
