#pragma once

#include <vector>

#include "app/cli/command.h"
#include "core/resize/geometry.h"

namespace shapescope::cli {

// --size and --scale, of which exactly one must be given.
std::vector<Option> resize_target_options();
resize::Target read_resize_target(const Arguments& arguments);

// --preset, or the plain flags. Notes on flags that have no effect go to the console.
std::vector<Option> resize_policy_options();
resize::Policy read_resize_policy(const Arguments& arguments, const Console& console);
double read_border_value(const Arguments& arguments);

// Tells the console what reading had to change.
Image read_noted_image(const std::string& path, const Console& console);

}  // namespace shapescope::cli
