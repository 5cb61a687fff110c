#include "core/analysis/axis_dependencies.h"

#include <ranges>

namespace shapescope {

AxisDependencies::Axes AxisDependencies::only(std::span<const AxisRef> axes) const {
  Axes found(index.size());
  for (const AxisRef axis : axes) {
    if (index.has(axis)) found[index[axis]] = true;
  }
  return found;
}

AxisDependencies::Axes AxisDependencies::ancestors(std::span<const AxisRef> axes) const {
  Axes found = only(axes);
  for (const Link& link : inference_.record.links | std::views::reverse) {
    if (follows(link) && found[index[link.to]]) found[index[link.from]] = true;
  }
  return found;
}

AxisDependencies::Axes AxisDependencies::descendants(std::span<const AxisRef> axes) const {
  Axes found = only(axes);
  for (const Link& link : inference_.record.links) {
    if (follows(link) && found[index[link.from]]) found[index[link.to]] = true;
  }
  return found;
}

std::vector<AxisRef> AxisDependencies::listed(const std::function<bool(size_t)>& chosen) const {
  std::vector<AxisRef> axes;
  for (ValueId value = 0; value < std::ssize(inference_.tensors); ++value) {
    for (AxisRef axis{value, 0}; index.has(axis); ++axis.axis) {
      if (chosen(index[axis])) axes.push_back(axis);
    }
  }
  return axes;
}

}  // namespace shapescope
