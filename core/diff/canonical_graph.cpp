#include "core/diff/canonical_graph.h"

#include <utility>

namespace shapescope::diff {

WireId CanonicalGraph::add_wire(WireId parent, Wire wire) {
  const Wire& before = wires[parent];
  if (!wire.only_moves()) wire.sizes = before.sizes;
  wire.parent = parent;
  wire.origin = before.origin;
  wire.node = before.node;
  wire.output = before.output;
  wire.weighted = before.weighted || wire.kind == Wire::Kind::kWeighted;
  wires.push_back(std::move(wire));
  return static_cast<WireId>(wires.size()) - 1;
}

NodeId CanonicalGraph::add_node(CanonicalNode node, const std::vector<Sizes>& outputs) {
  const auto id = static_cast<NodeId>(nodes.size());
  node.outputs.clear();
  for (const Sizes& sizes : outputs) {
    const auto wire = static_cast<WireId>(wires.size());
    wires.push_back({.layer = node.layer, .sizes = sizes, .origin = wire, .node = id, .output = node.outputs.size()});
    node.outputs.push_back(wire);
  }
  nodes.push_back(std::move(node));
  return id;
}

std::vector<const Wire*> CanonicalGraph::path_to(WireId wire) const {
  std::vector<const Wire*> path;
  for (; wires[wire].parent != kNoWire; wire = wires[wire].parent) path.push_back(&wires[wire]);
  std::ranges::reverse(path);
  return path;
}

std::optional<Integers> CanonicalGraph::axes_at_origin(WireId wire, bool past_scalings) const {
  const Sizes& first = wires[wires[wire].origin].sizes;
  if (!first) return std::nullopt;
  Integers axes = all_axes(first->size());
  for (const Wire* next : path_to(wire)) {
    if (!next->sizes || (!next->only_moves() && !past_scalings)) return std::nullopt;
    if (!next->only_moves()) continue;
    const Integers before = std::exchange(axes, {});
    const Integers& sizes = *wires[next->parent].sizes;
    for (const int64_t axis : next->axes) axes.push_back(before[axis]);
    if (next->kind == Wire::Kind::kPermuted) continue;
    if (without_ones(sizes) != without_ones(*next->sizes)) return std::nullopt;
    size_t taken = 0;
    for (const int64_t size : *next->sizes) {
      while (size != 1 && sizes[taken] == 1) ++taken;
      axes.push_back(size == 1 ? -1 : before[taken++]);
    }
  }
  return axes;
}

WireId CanonicalGraph::replay(WireId wire, WireId onto, const std::function<bool(const Wire&)>& keeps) {
  std::vector<Wire> parts;
  for (const Wire* part : path_to(wire)) {
    if (keeps(*part)) parts.push_back(*part);
  }
  for (Wire& part : parts) onto = add_wire(onto, std::move(part));
  return onto;
}

Arrival arrive(const CanonicalGraph& canonical, WireId wire, std::optional<Arrangement> at_origin) {
  Arrival arrival{.source = &canonical.source_of(wire), .arrangement = std::move(at_origin)};
  std::optional<Arrangement>& elements = arrival.arrangement;
  for (const Wire* next : canonical.path_to(wire)) {
    if (!next->sizes) elements.reset();
    if (next->kind == Wire::Kind::kPermuted && elements) elements = permuted(*elements, next->axes, next->layer);
    if (next->kind == Wire::Kind::kRegrouped && elements) elements = regrouped(*elements, *next->sizes, next->layer);
    if (next->kind == Wire::Kind::kRegrouped && canonical.model->layers[next->layer].family() == Family::kReshaping)
      arrival.last_reshape = next->layer;
    if (next->kind == Wire::Kind::kWeighted) {
      Weights& weights = arrival.weights.emplace_back(Weights{next->layer, next->scales, next->epsilon});
      if (elements) weights.along = as_set(weights.in_order.emplace(factors_of(*elements, next->axes)));
    }
    if (next->kind == Wire::Kind::kAffine && !next->affine.is_identity()) {
      arrival.affine = arrival.affine.then(next->affine);
      arrival.affine_layer = next->layer;
    }
  }
  if (same_number(arrival.affine.scale, 1, false) && arrival.affine.shift == 0) arrival.affine = {};
  return arrival;
}

LayerId shown_layer(const CanonicalGraph& canonical, const CanonicalNode& node) {
  if (node.kind != CanonicalNode::Kind::kInput) return node.layer;
  const std::vector<NodeId>& readers = canonical.readers[node.outputs[0]];
  return readers.empty() ? kNoLayer : canonical.nodes[readers[0]].layer;
}

int64_t count_elements(const Integers& sizes) { return element_count(shape_from(sizes)).value(); }

Integers without_ones(Integers sizes) {
  std::erase(sizes, 1);
  return sizes;
}

Integers lined_up(Integers sizes, size_t rank) {
  sizes.insert(sizes.begin(), rank - std::min(rank, sizes.size()), 1);
  return sizes;
}

Sizes sizes_of(const Tensor& tensor) {
  if (!tensor.shape) return std::nullopt;
  // Both models get the same stand-in for a size that depends on the data.
  constexpr int64_t kStandIn = 97;
  constexpr int64_t kMostElements = int64_t{1} << 56;
  Integers sizes;
  int64_t elements = 1;
  for (const Dim& dim : *tensor.shape) {
    const int64_t size = dim.is_constant() ? dim.value()
                         : dim.is_known()
                             ? evaluate(dim, [&](const std::string&) { return std::optional(kStandIn); }).value_or(0)
                             : 0;
    if (size < 1 || size > kMostElements / elements) return std::nullopt;
    elements *= size;
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace shapescope::diff
