#pragma once

#include "core/analysis/axis_index.h"

namespace shapescope {

// Follows the links along which one size decides another. Sets of axes are flags by AxisIndex.
class AxisDependencies {
 public:
  using Axes = std::vector<bool>;

  explicit AxisDependencies(const Inference& inference) : index(inference), inference_(inference) {}

  bool follows(const Link& link) const {
    return index.has(link) && link.kind != LinkKind::kReduced && link.kind != LinkKind::kStretched;
  }
  // Both include the axes themselves.
  Axes ancestors(std::span<const AxisRef> axes) const;
  Axes descendants(std::span<const AxisRef> axes) const;
  std::vector<AxisRef> listed(const std::function<bool(size_t)>& chosen) const;

  const AxisIndex index;

 private:
  Axes only(std::span<const AxisRef> axes) const;

  const Inference& inference_;
};

}  // namespace shapescope
