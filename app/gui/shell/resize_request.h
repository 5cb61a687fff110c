#pragma once

#include "app/gui/shell/requests.h"
#include "core/analysis/roles.h"

// From a model's resize layers to the lab.
namespace shapescope::gui {

// Null if the layer resizes nothing.
const Step* resize_step_of(const Layer& layer);

// Empty if no preset reproduces the step.
const std::string& preset_of(const Step& resize_step);

// The first layer whose sizes are numbers sets those of the request.
void add_resize_layer(OpenResizeLayers& request, std::string label, const Inference& inference, const AxisRoles& roles,
                      const Step& resize_step);

}  // namespace shapescope::gui
