#include "core/diff/fingerprint.h"

namespace shapescope::diff {
namespace {

uint64_t digest(std::string_view text) { return std::hash<std::string_view>()(text); }

uint64_t own_digest(const CanonicalGraph& canonical, const CanonicalNode& node) {
  uint64_t own = digest(node.curve ? node.curve->name : node.function);
  for (const Span& span : node.spans) {
    if (span.idle()) continue;
    const auto place = static_cast<int64_t>(
        node.kind == CanonicalNode::Kind::kCrop ? __int128{span.window.pad_before} * 1024 / span.from : 0);
    own += mix(mix(mix(span.window.reach(), span.window.stride), place),
               node.kind == CanonicalNode::Kind::kLinear ? &span - node.spans.data() : 0);
  }
  for (const Property& property : node.properties) {
    if (property.kind == Property::Kind::kParameter) own = mix(own, digest(property.value));
  }
  if (node.kind == CanonicalNode::Kind::kOutput && !node.operands.empty())
    own = mix(own, count_elements(canonical.wires[node.operands[0]].sizes.value_or(Integers{})));
  return own;
}

// What only two models of one format spell alike.
uint64_t spelled_digest(const CanonicalGraph& canonical, NodeId id) {
  uint64_t own = 0;
  for (const Stated& layer : canonical.stated[id]) {
    for (const LayerSetting& setting : layer.settings)
      own += setting.is_beyond_steps() ? mix(digest(setting.name), digest(setting.value)) : 0;
  }
  return own;
}

}  // namespace

std::vector<Fingerprint> fingerprints_of(const CanonicalGraph& canonical, const Interfaces& interfaces, size_t side) {
  std::vector<Fingerprint> all(canonical.nodes.size());
  for (auto id = canonical.live.rbegin(); id != canonical.live.rend(); ++id) {
    const CanonicalNode& node = canonical.nodes[*id];
    Fingerprint& reader = all[*id];
    reader.kind = mix(static_cast<uint64_t>(node.kind), 0);
    reader.own = mix(reader.kind, own_digest(canonical, node));
    if (interfaces.one_format()) reader.own += spelled_digest(canonical, *id);
    // So that branches that are alike pair as the names of their outputs do.
    if (node.kind == CanonicalNode::Kind::kOutput) {
      if (const std::optional<size_t> other = interfaces.outputs[side][node.place])
        reader.own = mix(reader.own, side == 0 ? node.place : *other);
    }
    for (size_t i = 0; i < node.operands.size(); ++i) {
      Fingerprint& source = all[canonical.wires[node.operands[i]].node];
      const uint64_t place = node.commutes ? 0 : i;
      source.joins_ahead +=
          node.operands.size() > 1 || node.outputs.empty() ? mix(reader.joins_ahead, place) : reader.joins_ahead;
      for (size_t depth = 0; depth < Fingerprint::kDepths; ++depth) {
        const size_t rest = depth + 1 == Fingerprint::kDepths ? depth : depth - 1;
        // A sum, as the readers have no order.
        source.kinds_ahead[depth] += mix(mix(reader.kind, place), depth == 0 ? 0 : reader.kinds_ahead[rest]);
        source.own_ahead[depth] += mix(mix(reader.own, place), depth == 0 ? 0 : reader.own_ahead[rest]);
      }
    }
  }
  return all;
}

int similarity(const Fingerprint& a, const Fingerprint& b) {
  int score = (a.kind == b.kind ? 3 : 0) + (a.own == b.own ? 8 : 0) + (a.joins_ahead == b.joins_ahead ? 7 : 0);
  for (size_t depth = 0; depth < Fingerprint::kDepths; ++depth) {
    const int weight = depth + 1 == Fingerprint::kDepths ? 3 : 1;
    score += (a.kinds_ahead[depth] == b.kinds_ahead[depth] ? weight : 0) +
             (a.own_ahead[depth] == b.own_ahead[depth] ? weight : 0);
  }
  return score;
}

}  // namespace shapescope::diff
