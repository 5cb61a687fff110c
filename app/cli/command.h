#pragma once

#include "app/flags/command.h"

// A command is mostly the reading of its flags, so commands use the names of `flags` unqualified.
namespace shapescope::cli {
using namespace flags;
}  // namespace shapescope::cli
