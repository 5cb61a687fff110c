#include "core/analysis/trace.h"

#include <ranges>

#include "core/analysis/kinship.h"

namespace shapescope {

Kinship::Axes Kinship::only(std::span<const AxisRef> axes) const {
  Axes found(index.size());
  for (const AxisRef axis : axes) {
    if (index.has(axis)) found[index[axis]] = true;
  }
  return found;
}

Kinship::Axes Kinship::ancestors(std::span<const AxisRef> axes) const {
  Axes found = only(axes);
  for (const Link& link : inference_.record.links | std::views::reverse) {
    if (follows(link) && found[index[link.to]]) found[index[link.from]] = true;
  }
  return found;
}

Kinship::Axes Kinship::descendants(std::span<const AxisRef> axes) const {
  Axes found = only(axes);
  for (const Link& link : inference_.record.links) {
    if (follows(link) && found[index[link.from]]) found[index[link.to]] = true;
  }
  return found;
}

std::vector<AxisRef> Kinship::listed(const std::function<bool(size_t)>& chosen) const {
  std::vector<AxisRef> axes;
  for (ValueId value = 0; value < std::ssize(inference_.tensors); ++value) {
    for (AxisRef axis{value, 0}; index.has(axis); ++axis.axis) {
      if (chosen(index[axis])) axes.push_back(axis);
    }
  }
  return axes;
}

Trace trace_axis(const Inference& inference, AxisRef axis) {
  const Kinship kinship(inference);
  const Kinship::Axes before = kinship.ancestors({&axis, 1});
  const Kinship::Axes after = kinship.descendants({&axis, 1});
  return trace_of(inference, kinship.listed([&](size_t place) { return before[place] || after[place]; }));
}

Trace trace_of(const Inference& inference, std::vector<AxisRef> axes) {
  Trace trace{std::move(axes)};
  const Model& model = *inference.model;
  for (const AxisRef axis : trace.axes) {
    for (LayerId layer = model.values[axis.value].producer; layer != kNoLayer;
         layer = model.graphs[model.layers[layer].graph].owner) {
      trace.layers.push_back(layer);
    }
  }
  const auto tidy = [](auto& list) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  };
  tidy(trace.axes);
  tidy(trace.layers);
  return trace;
}

}  // namespace shapescope
