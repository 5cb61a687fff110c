#pragma once

#include "core/analysis/axis_index.h"

namespace shapescope {

// Which axes are batch, channel, space or time, where the layers tell: spread both ways along the lineage.
class AxisRoles {
 public:
  explicit AxisRoles(const Inference& inference);

  // One for each axis; empty if the rank is unknown.
  std::span<const AxisRole> of(ValueId value) const;

 private:
  AxisIndex index_;
  std::vector<AxisRole> roles_;
};

}  // namespace shapescope
