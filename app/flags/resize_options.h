#pragma once

#include <string_view>
#include <vector>

#include "app/flags/command.h"
#include "core/resize/geometry.h"

namespace shapescope::flags {

// As people type it: 640x480, "640, 480", (640, 480) or torch.Size([480, 640]). Throws Error.
resize::Size parse_size(std::string_view text);

// --size and --scale, of which exactly one must be given.
std::vector<Option> resize_target_options();
resize::Target read_resize_target(const Arguments& arguments);

// --preset, or the plain flags. Notes on flags that have no effect go to the console.
std::vector<Option> resize_policy_options();
resize::Policy read_resize_policy(const Arguments& arguments, const Console& console);
double read_border_value(const Arguments& arguments);

}  // namespace shapescope::flags
