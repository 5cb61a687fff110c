// Rolls up what a converter has written out once for each step in time.
#include "core/diff/lowering.h"

namespace shapescope::diff {
namespace {

Integers with_front(int64_t first, Integers rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

Integers one_further(Integers axes) {
  for (int64_t& axis : axes) ++axis;
  return axes;
}

bool is_sized_throughout(const CanonicalGraph& canonical, WireId wire) {
  while (wire != kNoWire && canonical.wires[wire].sizes) wire = canonical.wires[wire].parent;
  return wire == kNoWire;
}

// Whether two wires do the same to their origins' elements.
bool same_course(const CanonicalGraph& canonical, WireId a, WireId b) {
  const auto course = [&](WireId wire) {
    const Integers& sizes = *canonical.wires[canonical.wires[wire].origin].sizes;
    const Arrival arrival =
        arrive(canonical, wire, regrouped({{{whole_axis(0, count_elements(sizes))}}}, sizes, kNoLayer));
    return std::tuple(factors_of(arrival.arrangement.value_or(Arrangement{})), arrival.affine.scale,
                      arrival.affine.shift, arrival.weights.size());
  };
  return canonical.wires[a].sizes == canonical.wires[b].sizes && course(a) == course(b);
}

bool same_work(const Node& a, const Node& b) {
  const auto settings = [](const Node& node) {
    return std::tuple(node.kind, node.function, node.operands.size(), node.fill, node.transposed, node.bias,
                      node.weights, node.epsilon, node.curve.has_value());
  };
  const auto window = [](const Span& span) {
    const WindowSpan& own = span.window;
    return std::tuple(span.axis, span.to, own.kernel, own.stride, own.dilation, own.pad_before);
  };
  return settings(a) == settings(b) && std::ranges::equal(a.spans, b.spans, {}, window, window) &&
         std::ranges::equal(a.along, b.along, {}, &Along::axes, &Along::axes) &&
         std::ranges::equal(a.properties, b.properties, {}, &Property::value, &Property::value) &&
         (!a.curve || same_function(*a.curve, *b.curve, false));
}

// The same node for tensors with one more axis in front.
Node for_all_frames(Node node) {
  for (Kept& kept : node.kept) kept = {0, kept.output_axis + 1, kept.operand, kept.axis + 1};
  for (size_t operand = 0; operand < node.operands.size(); ++operand) node.kept.push_back({0, 0, operand, 0});
  for (Along& along : node.along) along.axes = one_further(along.axes);
  for (Span& span : node.spans) ++span.axis;
  return node;
}

}  // namespace

WireId Lowering::time_first(const Frame& frame) {
  Integers order = all_axes(sizes_on(frame.sequence)->size());
  std::erase(order, frame.axis);
  return permute(frame.sequence, with_front(frame.axis, order));
}

// One wire for all the parts, with an axis in front that counts them.
std::optional<WireId> Lowering::roll(const std::vector<WireId>& parts, Rolled& rolled, int& steps_left) {
  if (!std::ranges::all_of(parts, [&](WireId wire) {
        return is_sized_throughout(canonical_, wire) && same_course(canonical_, parts[0], wire);
      }))
    return std::nullopt;
  const WireId origin = canonical_.wires[parts[0]].origin;
  if (!rolled.contains(origin)) {
    const std::optional<WireId> all = roll_origins(parts, rolled, steps_left);
    if (!all) return std::nullopt;
    rolled[origin] = *all;
  }
  std::vector<Wire> path;
  for (const Wire* part : canonical_.path_to(parts[0])) path.push_back(*part);
  WireId wire = rolled[origin];
  for (Wire& part : path) {
    part.sizes = with_front(std::ssize(parts), *part.sizes);
    part.axes = part.kind == Wire::Kind::kPermuted ? with_front(0, one_further(part.axes)) : one_further(part.axes);
    wire = canonical_.add_wire(wire, std::move(part));
  }
  return wire;
}

std::optional<WireId> Lowering::roll_origins(const std::vector<WireId>& parts, Rolled& rolled, int& steps_left) {
  const Integers sizes = with_front(std::ssize(parts), *sizes_on(canonical_.wires[parts[0]].origin));
  std::vector<Frame> frames;
  for (const WireId wire : parts) {
    if (const std::optional<Frame> frame = frame_of(canonical_, rolled_states_, wire)) frames.push_back(*frame);
  }
  if (const int direction = frames.size() == parts.size() ? direction_of(canonical_, frames) : 0; direction != 0) {
    const WireId all = regroup(time_first(frames[0]), sizes);
    return direction > 0 ? all : along_axes(all, {.function = "reverse"}, {0}, true);
  }
  const Node first = canonical_.source_of(parts[0]);
  const auto does_the_same = [&](WireId wire) { return same_work(first, canonical_.source_of(wire)); };
  if (--steps_left < 0 || first.operands.empty() || first.outputs.size() != 1 || first.opaque ||
      canonical_.wires[parts[0]].node == canonical_.wires[parts[1]].node || !std::ranges::all_of(parts, does_the_same))
    return std::nullopt;
  Node node = for_all_frames(first);
  for (size_t operand = 0; operand < node.operands.size(); ++operand) {
    std::vector<WireId> earlier = parts;
    for (WireId& wire : earlier) wire = canonical_.source_of(wire).operands[operand];
    const std::optional<WireId> all = roll(earlier, rolled, steps_left);
    if (!all) return std::nullopt;
    node.operands[operand] = *all;
  }
  for (const WireId wire : parts)
    set_aside(canonical_.source_of(wire).layer,
              fmt::format("does for another step what {} does", model_.layers[first.layer].name));
  return add(std::move(node), sizes);
}

// A concatenation of the same work on each frame of a sequence is that work on the sequence.
std::optional<WireId> Lowering::roll_frames(const std::vector<WireId>& parts, int64_t axis) {
  constexpr int kMostNodes = 256;
  Rolled rolled;
  int steps_left = kMostNodes;
  const std::optional<WireId> all = parts.size() > 1 ? roll(parts, rolled, steps_left) : std::nullopt;
  if (!all) return std::nullopt;
  Integers order = all_axes(sizes_on(*all)->size());
  std::rotate(order.begin(), order.begin() + 1, order.begin() + axis + 1);
  set_aside(layer_, "joins the steps of a sequence again");
  canonical_.rewritten = true;
  return permute(*all, order);
}

// If the step at hand completes the last cell of a recurrent layer, that layer takes its place.
void Lowering::roll_recurrence() {
  constexpr size_t kMostRecent = 32;
  const WireId end = wire_of(step_->outputs[0]);
  if (end != kNoWire) recent_values_.push_back(step_->outputs[0]);
  if (recent_values_.size() > kMostRecent) recent_values_.pop_front();
  if (end == kNoWire || canonical_.wires[end].origin != end || sizes_on(end).value_or(Integers{}).empty()) return;
  std::optional<UnrolledLayer> layer = unrolled_layer_ending_at(canonical_, rolled_states_, end);
  if (!layer) return;
  const int64_t count = layer->first.count;
  layer->cell.hidden = sizes_on(end)->back();
  const int64_t batch = count_elements(*sizes_on(end)) / layer->cell.hidden;
  const int64_t elements = count_elements(*sizes_on(layer->first.sequence)) / count;
  if (elements % batch != 0) return;
  WireId sequence = permute(regroup(time_first(layer->first), Integers{count, batch, elements / batch}), {1, 0, 2});
  if (layer->backwards) sequence = along_axes(sequence, {.function = "reverse"}, {1}, true);
  layer->initial_states.insert(layer->initial_states.begin(), sequence);
  const std::vector<WireId> results = recur(layer->cell, layer->initial_states, Truth::kNo);
  canonical_.nodes.back().remark = fmt::format("{} written-out steps are read as one layer", count);
  for (int64_t step = 0; step < count; ++step) rolled_states_[layer->states[step]] = {results[0], 1, step, count};
  for (const LayerId part : layer->layers)
    set_aside(part,
              fmt::format("part of the {} layer that {} completes", layer->cell.cell, model_.layers[layer_].name));
  canonical_.rewritten = true;
  give(results[1]);
  // The last memory was made a few steps ago.
  for (const ValueId value : recent_values_) {
    if (layer->last_memory != kNoWire && wires_[value] == layer->last_memory)
      wires_[value] = regroup(results[2], sizes_on(layer->last_memory));
  }
}

}  // namespace shapescope::diff
