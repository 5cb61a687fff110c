#include "core/diff/canonicalize/chained_sums.h"

#include <cassert>

#include "core/support/text.h"

namespace shapescope::diff {

bool merge_chained_sums(GraphBuilder& builder, const std::vector<int>& uses) {
  assert(uses.size() == builder.graph().wires.size());
  CanonicalGraph& graph = builder.graph();
  constexpr size_t kMostTerms = 12;
  bool merged_any = false;
  for (const NodeId id : graph.live) {
    CanonicalNode& node = graph.nodes[id];
    if (node.kind != CanonicalNode::Kind::kCombine ||
        !is_one_of(kind_named<Binary>(node.function),
                   {Binary::kAdd, Binary::kMul, Binary::kMax, Binary::kMin, Binary::kAnd, Binary::kOr}))
      continue;
    for (size_t operand = 0; operand < 2; ++operand) {
      const WireId wire = node.operands[operand];
      const CanonicalNode& inner = builder.source_of(wire);
      if (inner.kind != node.kind || inner.function != node.function || inner.outputs[0] != wire || uses[wire] != 1 ||
          inner.operands.size() + node.operands.size() > kMostTerms + 1)
        continue;
      std::erase_if(node.kept, [&](const Kept& kept) { return kept.operand == operand; });
      for (Kept kept : inner.kept) {
        kept.operand = kept.operand == 0 ? operand : node.operands.size() + kept.operand - 1;
        node.kept.push_back(kept);
      }
      node.operands[operand] = inner.operands[0];
      node.operands.insert(node.operands.end(), inner.operands.begin() + 1, inner.operands.end());
      builder.set_aside(inner.layer, fmt::format("completed by {}", builder.name_of(node.layer)));
      merged_any = graph.rewritten = true;
    }
  }
  return merged_any;
}

}  // namespace shapescope::diff
