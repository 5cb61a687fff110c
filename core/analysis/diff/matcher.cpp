#include "core/analysis/diff/matcher.h"

namespace shapescope::diff {
namespace {

// Of the axes longer than 1: the orders of the first's that give the second's sizes.
std::vector<Integers> input_readings(Integers a, Integers b) {
  std::erase(a, 1);
  std::erase(b, 1);
  std::vector<Integers> orders = usual_orders(a.size());
  std::erase_if(orders, [&](const Integers& order) {
    return !std::ranges::equal(order, b, {}, [&](int64_t axis) { return a[axis]; });
  });
  return orders;
}

Arrangement input_arrangement(const Integers& sizes, const Integers& order, uint64_t name) {
  Arrangement arrangement;
  size_t next = 0;
  for (const int64_t size : sizes)
    arrangement.axes.push_back({size == 1 ? Strands{} : whole_axis(mix(name, order[next++]), size)});
  return arrangement;
}

const Sizes& input_sizes_of(const Circuit& circuit, NodeId input) {
  return circuit.wires[circuit.nodes[input].outputs[0]].sizes;
}

// The layer that stands for a node in a row. An input has none of its own.
LayerId shown_layer(const Circuit& circuit, const Node& node) {
  if (node.kind != Node::Kind::kInput) return node.layer;
  const std::vector<NodeId>& readers = circuit.readers[node.outputs[0]];
  return readers.empty() ? kNoLayer : circuit.nodes[readers[0]].layer;
}

std::string name_of_source(const Circuit& circuit, WireId wire) {
  const Node& source = circuit.source_of(wire);
  const std::string& name = source.kind == Node::Kind::kInput ? circuit.model->values[source.value].name
                                                              : circuit.model->layers[source.layer].name;
  return source.outputs.size() > 1 ? fmt::format("output {} of {}", circuit.wires[wire].output + 1, name) : name;
}

bool is_clipped_anyway(const Curve& curve, std::pair<double, double> range) {
  const auto clipped = [&](double x) { return std::clamp(x, range.first, std::max(range.first, range.second)); };
  return same_function([&](double x) { return clipped(curve(x)); }, clipped, true);
}

}  // namespace

Matcher::Side::Side(const Circuit& own)
    : circuit(own),
      likenesses(likenesses_of(own)),
      partners(own.nodes.size(), kNoNode),
      stands_for(own.nodes.size(), kNoWire),
      arrangements(own.wires.size()) {
  keeps_batch_norms = std::ranges::any_of(own.wires, [&](const Wire& wire) {
    return wire.epsilon && wire.parent == wire.origin && is_plain_convolution(own.nodes[wire.node]) &&
           own.readers[wire.origin].size() == 1;
  });
}

WireId Matcher::Side::origin_of(WireId wire) const {
  const Wire& own = circuit.wires[wire];
  return partners[own.node] == kSkipped ? stands_for[own.node] : own.origin;
}

Matcher::Matcher(const Circuit& a, const Circuit& b, size_t reading, std::stop_token stop,
                 std::vector<NodeId> overruled)
    : sides_{Side(a), Side(b)}, reading_(reading), stop_(std::move(stop)), overruled_(std::move(overruled)) {
  for (size_t side = 0; side < 2; ++side) {
    for (const std::vector<NodeId>& readers : sides_[side].circuit.readers) readers_[side].push_back({readers});
  }
  for (const NodeId id : b.live) {
    const uint64_t skeleton = sides_[1].likenesses[id].skeleton();
    by_skeleton_[skeleton].nodes.push_back(id);
    for (const WireId wire : b.nodes[id].operands)
      alike_readers_[mix(b.wires[wire].origin, skeleton)].nodes.push_back(id);
  }
}

std::vector<Row> Matcher::run() {
  pair_inputs();
  for (size_t position = 0; position < sides_[0].circuit.live.size(); ++position) {
    if (stop_.stop_requested()) throw Cancelled();
    settle(position);
  }
  const Circuit& second = sides_[1].circuit;
  for (const NodeId id : second.live) {
    if (sides_[1].is_open(id)) skip(1, id, second.nodes[id].operands.empty() ? kNoWire : second.nodes[id].operands[0]);
  }
  return std::move(rows_);
}

// Converters shuffle the inputs, so those of one shape are told apart by what reads them.
void Matcher::pair_inputs() {
  std::array<std::vector<NodeId>, 2> inputs;
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < sides_[side].circuit.model->main().inputs.size(); ++i)
      inputs[side].push_back(static_cast<NodeId>(i));
  }
  constexpr size_t kMostRivals = 64;
  for (const bool must_fit : {true, false}) {
    for (const NodeId a : inputs[0]) {
      if (!sides_[0].is_open(a)) continue;
      const Sizes& own = input_sizes_of(sides_[0].circuit, a);
      NodeId best = kNoNode;
      for (const NodeId b : std::span(inputs[1]).first(std::min(inputs[1].size(), kMostRivals))) {
        const Sizes& other = input_sizes_of(sides_[1].circuit, b);
        if (must_fit && (!own || !other || input_readings(*own, *other).empty())) continue;
        if (best == kNoNode || similarity_of(a, b) > similarity_of(a, best)) best = b;
      }
      if (best == kNoNode) continue;
      inputs[1].erase(std::ranges::find(inputs[1], best));
      pair_input(a, best);
    }
  }
}

void Matcher::pair_input(NodeId a, NodeId b) {
  assign(0, a, b);
  assign(1, b, a);
  const Circuit& first = sides_[0].circuit;
  const Circuit& second = sides_[1].circuit;
  const Sizes& own = input_sizes_of(first, a);
  const Sizes& other = input_sizes_of(second, b);
  if (!own || !other) return;
  const std::vector<Integers> orders = input_readings(*own, *other);
  const auto [fewer, more] = std::minmax({without_ones(*own).size(), without_ones(*other).size()});
  const bool one_is_flattened = fewer <= 2 && fewer < more && cell_count(*own) == cell_count(*other);
  if (orders.empty() && !one_is_flattened) {
    return report({shown_layer(first, first.nodes[a]),
                   shown_layer(second, second.nodes[b]),
                   Verdict::kDiffers,
                   {{"input shape", to_string(shape_from(*own)), to_string(shape_from(*other))}}});
  }
  further_reading_ = further_reading_ || reading_ + 1 < orders.size();
  const uint64_t name = mix(a, 0);
  const Arrangement arrangement = input_arrangement(*own, all_axes(own->size()), name);
  sides_[0].arrangements[first.nodes[a].outputs[0]] = arrangement;
  sides_[1].arrangements[second.nodes[b].outputs[0]] =
      orders.empty() ? regrouped(arrangement, *other, kNoLayer)
                     : input_arrangement(*other, orders[std::min(reading_, orders.size() - 1)], name);
}

void Matcher::settle(size_t position) {
  const NodeId id = sides_[0].circuit.live[position];
  if (!sides_[0].is_open(id)) return;
  if (const std::optional<Candidate> candidate = choose(position)) return pair(id, *candidate);
  // Of several operands, the latest is the main path and the others are shortcuts.
  const Circuit& circuit = sides_[0].circuit;
  const std::vector<WireId>& operands = circuit.nodes[id].operands;
  skip(0, id, operands.empty() ? kNoWire : std::ranges::max(operands, {}, [&](WireId wire) {
         return circuit.wires[wire].node;
       }));
}

// For each operand of `a`, the one of `b` that it is paired with. Empty where their order matters.
std::vector<size_t> Matcher::operand_order(const Node& a, const Node& b) const {
  const size_t count = a.operands.size();
  if (!a.commutes || !b.commutes || b.operands.size() != count) return {};
  const auto fit = [&](WireId own, WireId other) {
    if (twin_of(0, sides_[0].origin_of(own)) != sides_[1].origin_of(other)) return 0;
    return sides_[0].circuit.wires[own].weighted == sides_[1].circuit.wires[other].weighted ? 2 : 1;
  };
  std::vector<size_t> order(count, count);
  for (const int least_fit : {2, 1, 0}) {
    for (size_t shift = 0; shift < count; ++shift) {
      for (size_t place = 0; place < count; ++place) {
        const size_t operand = (place + shift) % count;
        if (order[place] == count && std::ranges::count(order, operand) == 0 &&
            fit(a.operands[place], b.operands[operand]) >= least_fit)
          order[place] = operand;
      }
    }
  }
  return order;
}

void Matcher::pair(NodeId a, const Candidate& candidate) {
  const Circuit& first = sides_[0].circuit;
  const Circuit& second = sides_[1].circuit;
  for (const auto& [id, origin] : candidate.passed) {
    skip(1, id,
         *std::ranges::find(second.nodes[id].operands, origin, [&](WireId wire) { return second.wires[wire].origin; }));
  }
  const NodeId b = candidate.node;
  const Node& own = first.nodes[a];
  const Node& other = second.nodes[b];
  const std::vector<size_t> order = operand_order(own, other);
  std::vector<size_t> crossed;
  for (size_t place = 0; own.operands.size() == other.operands.size() && place < own.operands.size(); ++place) {
    if (!rewire(own.operands[place], other.operands[order.empty() ? place : order[place]])) crossed.push_back(place);
  }
  Halves halves = {half_of(0, a, {}), half_of(1, b, order)};
  for (const size_t place : crossed)
    halves[0].arrivals[place] = {.source = halves[0].arrivals[place].source, .after_gap = true};
  if (!crossed.empty()) {
    const size_t place = crossed[0];
    report({own.layer,
            other.layer,
            Verdict::kDiffers,
            {{own.operands.size() == 1 ? "input" : fmt::format("input {}", place + 1),
              name_of_source(first, own.operands[place]),
              name_of_source(second, other.operands[halves[1].operand_at(place)])}},
            "the two inputs come from layers that are no pair"});
  }
  assign(0, a, b);
  assign(1, b, a);
  PairOutcome outcome = compare_nodes(halves, mix(a, 1));
  // Within one format, axes whose sizes are not known go by their numbers.
  const bool by_number = first.model->format == second.model->format &&
                         (own.kind == Node::Kind::kOther || own.kind == Node::Kind::kOutput);
  outcome.loose = outcome.loose && (finding_count_ > 0 || !by_number);
  if (outcome.loose && finding_count_ == 0)
    outcome.rows.push_back({own.layer,
                            other.layer,
                            Verdict::kUnchecked,
                            {},
                            "its shapes are not known, so its axes could not be compared"});
  for (Row& row : outcome.rows) {
    if (outcome.loose && !is_finding(row.verdict) && row.note.empty())
      row.note = "compared without the sizes, which differ from further up";
    report(std::move(row));
  }
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < outcome.outputs[side].size(); ++i)
      sides_[side].arrangements[halves[side].node.outputs[i]] = std::move(outcome.outputs[side][i]);
  }
}

// Whether the two operands come from a pair, if need be once a few open nodes of the second circuit are skipped.
bool Matcher::rewire(WireId own, WireId wire) {
  constexpr size_t kMostExtra = 4;
  const Circuit& second = sides_[1].circuit;
  const WireId wanted = twin_of(0, sides_[0].origin_of(own));
  std::vector<NodeId> extra;
  while (sides_[1].is_open(second.wires[wire].node) && !second.source_of(wire).operands.empty() &&
         extra.size() < kMostExtra) {
    extra.push_back(second.wires[wire].node);
    wire = second.source_of(wire).operands[0];
  }
  if (wanted == kNoWire || sides_[1].origin_of(wire) != wanted) return false;
  for (; !extra.empty(); extra.pop_back()) skip(1, extra.back(), second.nodes[extra.back()].operands[0]);
  return true;
}

// Leaves a node without a partner, and lets its readers see what came into it.
void Matcher::skip(size_t side, NodeId id, WireId through) {
  Side& own = sides_[side];
  const Circuit& circuit = own.circuit;
  const Circuit& others = sides_[1 - side].circuit;
  const Node& node = circuit.nodes[id];
  assign(side, id, kSkipped);
  own.stands_for[id] = through == kNoWire ? kNoWire : own.origin_of(through);
  for (const WireId output : node.outputs) {
    const bool keeps_shape = through != kNoWire && circuit.wires[through].sizes == circuit.wires[output].sizes;
    own.arrangements[output] =
        keeps_shape ? arrive(circuit, through, own.arrangements[circuit.wires[through].origin]).arrangement
                    : std::nullopt;
  }
  Row row{.verdict = Verdict::kUnpaired, .note = what_it_does(node)};
  (side == 0 ? row.a : row.b) = shown_layer(circuit, node);
  const WireId twin = twin_of(side, own.stands_for[id]);
  if (twin != kNoWire) {
    const Node& before = others.source_of(twin);
    const Node* after = others.readers[twin].empty() ? nullptr : &others.nodes[others.readers[twin][0]];
    // An activation that is missing right after a layer with weights is missing from that layer.
    const bool belongs_before = node.curve && before.kind == Node::Kind::kLinear && after != nullptr &&
                                !others.wires[after->operands[0]].weighted;
    row.near = belongs_before || after == nullptr ? before.layer : after->layer;
    if (node.curve && before.passed_on_by != kNoLayer) row.near = before.passed_on_by;
    if (after != nullptr && after->opaque && !node.opaque) {
      (side == 0 ? row.b : row.a) = after->layer;
      row.verdict = Verdict::kUnchecked;
      row.note =
          fmt::format("it is not known whether {} does the work of {}", what_it_does(*after), what_it_does(node));
    } else if (node.curve && before.clipped_to && is_clipped_anyway(*node.curve, *before.clipped_to)) {
      row.verdict = Verdict::kSeenThrough;
      row.note = "the other model's quantization clips the values in the same way";
    }
  }
  if (node.kind == Node::Kind::kInput) row.note = fmt::format("the input {}", circuit.model->values[node.value].name);
  if (node.kind == Node::Kind::kOutput) row.note = fmt::format("the output {}", circuit.model->values[node.value].name);
  if (row.a != kNoLayer || row.b != kNoLayer) report(std::move(row));
}

void Matcher::assign(size_t side, NodeId node, NodeId partner) {
  sides_[side].partners[node] = partner;
  if (trial_) trial_->emplace_back(side, node);
}

Half Matcher::half_of(size_t side, NodeId node, std::vector<size_t> order) const {
  const Side& own = sides_[side];
  Half half{own.circuit, own.circuit.nodes[node], own.keeps_batch_norms, std::move(order)};
  for (const WireId id : half.node.operands) {
    const Wire& wire = own.circuit.wires[id];
    half.arrivals.push_back(
        arrive(own.circuit, id, own.is_open(wire.node) ? std::nullopt : own.arrangements[wire.origin]));
    half.arrivals.back().after_gap = own.partners[wire.node] < 0;
  }
  return half;
}

WireId Matcher::twin_of(size_t side, WireId origin) const {
  if (origin == kNoWire) return kNoWire;
  const Wire& wire = sides_[side].circuit.wires[origin];
  const NodeId partner = sides_[side].partners[wire.node];
  if (partner < 0) return kNoWire;
  const std::vector<WireId>& outputs = sides_[1 - side].circuit.nodes[partner].outputs;
  return wire.output < outputs.size() ? outputs[wire.output] : kNoWire;
}

void Matcher::report(Row row) {
  if (is_finding(row.verdict)) finding_count_ += std::max<size_t>(row.differences.size(), 1);
  if (!trial_) rows_.push_back(std::move(row));
}

}  // namespace shapescope::diff
