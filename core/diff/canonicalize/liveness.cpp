#include "core/diff/canonicalize/liveness.h"

#include <algorithm>

namespace shapescope::diff {

std::vector<int> find_live_nodes(CanonicalGraph& graph) {
  graph.live.clear();
  std::vector<int> uses(graph.wires.size());
  std::vector<bool> live(graph.nodes.size());
  const bool has_outputs = !graph.nodes.empty() && graph.nodes.back().kind == CanonicalNode::Kind::kOutput;
  for (auto id = static_cast<NodeId>(live.size()) - 1; id >= 0; --id) {
    const CanonicalNode& node = graph.nodes[id];
    // A node without outputs is a result, or changes a state.
    if (!live[id] && !node.outputs.empty() && node.kind != CanonicalNode::Kind::kInput && has_outputs) continue;
    graph.live.push_back(id);
    for (WireId wire : node.operands) {
      live[graph.wires[wire].node] = true;
      while (wire != kNoWire && uses[wire]++ == 0) wire = graph.wires[wire].parent;
    }
  }
  std::ranges::reverse(graph.live);
  return uses;
}

void find_readers(CanonicalGraph& graph) {
  graph.readers.resize(graph.wires.size());
  for (const NodeId id : graph.live) {
    for (const WireId wire : graph.nodes[id].operands) {
      std::vector<NodeId>& readers = graph.readers[graph.wires[wire].origin];
      if (readers.empty() || readers.back() != id) readers.push_back(id);
    }
  }
}

}  // namespace shapescope::diff
