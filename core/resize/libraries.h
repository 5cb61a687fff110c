#pragma once

#include <string>
#include <vector>

#include "core/resize/presets.h"

namespace shapescope::resize {

struct Library {
  std::string name;
  std::vector<std::string> defaults;  // options that a preset's name may leave out
  std::vector<Preset> presets;
};

const std::vector<Library>& all_libraries();

bool takes_cubic_coefficient(const Preset& preset);
Preset with_cubic_coefficient(Preset preset, double a);

}  // namespace shapescope::resize
