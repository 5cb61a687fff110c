#pragma once

#include <cassert>

#include "core/diff/canonical_graph.h"

namespace shapescope::diff {

// Adds nodes and wires to a canonical graph. It knows nothing of steps and values. References that it returns last
// until the next node or wire is added.
class GraphBuilder {
 public:
  explicit GraphBuilder(const Model& model);

  CanonicalGraph& graph() { return graph_; }
  const CanonicalGraph& graph() const { return graph_; }

  // The layer of the main graph that new nodes and wires stand for.
  LayerId layer() const { return layer_; }
  void set_layer(LayerId layer) { layer_ = layer; }
  const std::string& name_of(LayerId layer) const {
    assert(layer != kNoLayer);
    return graph_.model->layers[layer].name;
  }
  // Why the layer makes no difference, should it end up in no pair.
  void set_aside(LayerId layer, std::string reason);
  void set_aside(std::string reason) { set_aside(layer_, std::move(reason)); }

  const CanonicalNode& source_of(WireId wire) const {
    assert(wire != kNoWire);
    return graph_.source_of(wire);
  }
  const Sizes& sizes_on(WireId wire) const {
    assert(wire != kNoWire);
    return graph_.wires[wire].sizes;
  }
  const Integers& known_sizes(WireId wire) const {
    assert(sizes_on(wire));
    return *sizes_on(wire);
  }
  bool is_never_negative(WireId wire) const;

  // A node with one output, which it returns.
  WireId add(CanonicalNode node, const Sizes& sizes);
  // A node that reads `wire`, works along these axes and keeps the shape.
  WireId along_axes(WireId wire, CanonicalNode node, Integers axes, bool ordered);

  // The rest do one small thing to a wire, and return the wire after it.
  WireId regroup(WireId wire, const Sizes& sizes);
  WireId permute(WireId wire, const Integers& order);
  // Regroups a wire into these sizes, given that its elements lie as if their axes were sorted by `ranks`.
  WireId unsorted(WireId wire, const Integers& sizes, const Integers& ranks);
  // Puts the axes of a wire that lies as an origin does into the order that axes_at_origin() gave.
  WireId as_seen_from(WireId wire, const Integers& origin_axes, const Integers& sizes);
  WireId apply(WireId wire, const Affine& affine);
  // Weights that vary along these axes. Unless it `scales`, they are only added.
  WireId weigh(WireId wire, Integers axes, bool scales, std::optional<double> epsilon = std::nullopt);
  // The wire without the scalings since its last weights, and those as one.
  std::pair<WireId, Wire> without_last_affine(WireId wire);

 private:
  CanonicalGraph graph_;
  LayerId layer_ = kNoLayer;
};

}  // namespace shapescope::diff
