#pragma once

#include "core/graph/inference.h"

namespace shapescope {

// Axes that belong together, and the layers that make them. Both lists are sorted.
struct Trace {
  std::vector<AxisRef> axes;
  std::vector<LayerId> layers;
};

// Where an axis came from and where it goes, itself included.
Trace trace_axis(const Inference& inference, AxisRef axis);

Trace trace_of(const Inference& inference, std::vector<AxisRef> axes);

}  // namespace shapescope
