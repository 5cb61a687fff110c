#pragma once

#include <string>
#include <string_view>

#include "app/gui/resize/setup.h"
#include "app/gui/shell/requests.h"

namespace shapescope::gui::resizing {

// A pane for each of a model's resize layers, on a pattern of their input's size.
struct LayerSetup {
  Setup setup;
  std::string_view pattern;
  resize::Size input;
  std::string remark;  // on sizes that had to be assumed
};

// There is at least one layer. Throws Error for an unknown preset, or a size past the limits.
LayerSetup setup_of_layers(const OpenResizeLayers& request);

}  // namespace shapescope::gui::resizing
