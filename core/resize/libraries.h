#pragma once

#include <string>
#include <vector>

#include "core/resize/presets.h"

namespace shapescope::resize {

struct Library {
  std::string name;
  std::vector<std::string> aliases;
  std::string default_method;  // where the library's name alone is a preset
  std::vector<Preset> presets;
};

const std::vector<Library>& all_libraries();

bool takes_cubic_coefficient(const Preset& preset);
Preset with_cubic_coefficient(Preset preset, double a);

}  // namespace shapescope::resize
