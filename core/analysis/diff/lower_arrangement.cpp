// Reshapes, cuts and resizes.
#include <utility>

#include "core/analysis/diff/lowering.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"

namespace shapescope::diff {
namespace {

Integers without_ones(Integers sizes) {
  std::erase(sizes, 1);
  return sizes;
}

bool keeps_every_cell(const Operation& operation, const Integers& from, const Integers& to) {
  if (operation.family() != Family::kReshaping || operation.as<BatchShuffle>() != nullptr) return false;
  return operation.as<Pattern>() != nullptr ? from != to && without_ones(from) == without_ones(to)
                                            : cell_count(from) == cell_count(to);
}

Span cut_span(int64_t axis, int64_t size, int64_t first, int64_t count) {
  return {axis, {.pad_before = -first, .pad_after = first + count - size}, size, count};
}

bool pads(const Span& span) { return span.window.pad_before > 0 || span.window.pad_after > 0; }

// The first cell that a slice takes from each axis that it drops, by axis.
Integers dropped_cells(const Slice& slice, const Integers& starts, const std::optional<Integers>& axes,
                       const Integers& sizes) {
  const auto has = [](int64_t mask, size_t i) { return i < 63 && ((mask >> i) & 1) != 0; };
  const auto rank = std::ssize(sizes);
  Integers cells(sizes.size());
  int64_t next = 0;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (has(slice.new_axes, i)) continue;
    if (has(slice.ellipsis, i)) {
      next = rank;
      for (size_t later = i + 1; later < starts.size(); ++later) next -= has(slice.new_axes, later) ? 0 : 1;
      continue;
    }
    const int64_t axis = axes ? ((*axes)[i] + rank) % rank : next++;
    if (axis >= 0 && axis < rank && !has(slice.open_starts, i))
      cells[axis] = starts[i] < 0 ? starts[i] + sizes[axis] : starts[i];
  }
  return cells;
}

// A depth-to-space or its inverse is a reshape, a transpose and a reshape. These are the first two.
std::pair<Integers, Integers> shuffle_steps(const BlockShuffle& shuffle, const Integers& sizes) {
  const size_t first = sizes.size() - 3;
  const int64_t height = sizes[first + (shuffle.channels_last ? 0 : 1)];
  const int64_t width = sizes[first + (shuffle.channels_last ? 1 : 2)];
  const int64_t channels = sizes[first + (shuffle.channels_last ? 2 : 0)];
  const int64_t block = shuffle.block;
  const std::string deep = shuffle.channel_major ? "cyx" : "yxc";
  const std::string in_depth = shuffle.channels_last ? "hw" + deep : deep + "hw";
  const std::string in_space = shuffle.channels_last ? "hywxc" : "chywx";
  const std::string& from = shuffle.to_space ? in_depth : in_space;
  std::pair steps{Integers(sizes.begin(), sizes.begin() + static_cast<ptrdiff_t>(first)), all_axes(first)};
  for (const char letter : from) {
    const int64_t divisor = shuffle.to_space ? 1 : block;
    steps.first.push_back(letter == 'h'   ? height / divisor
                          : letter == 'w' ? width / divisor
                          : letter == 'c' ? channels / (shuffle.to_space ? block * block : 1)
                                          : block);
  }
  for (const char letter : shuffle.to_space ? in_space : in_depth)
    steps.second.push_back(static_cast<int64_t>(first + from.find(letter)));
  return steps;
}

}  // namespace

WireId Lowering::regroup(WireId wire, const Sizes& sizes) {
  return sizes == sizes_on(wire)
             ? wire
             : circuit_.add_wire(wire, {.kind = Wire::Kind::kRegrouped, .layer = layer_, .sizes = sizes});
}

WireId Lowering::permute(WireId wire, const Integers& order) {
  if (std::ranges::is_sorted(order)) return wire;
  Integers sizes;
  for (const int64_t axis : order) sizes.push_back((*sizes_on(wire))[axis]);
  return circuit_.add_wire(wire, {.kind = Wire::Kind::kPermuted, .layer = layer_, .sizes = sizes, .axes = order});
}

// For each axis, the origin's axis that it is, or -1 for a size of 1 that cannot be told.
// Nothing if the wire does more than move whole axes.
std::optional<Integers> Lowering::axes_at_origin(WireId wire) const {
  const Sizes& first = sizes_on(circuit_.wires[wire].origin);
  if (!first) return std::nullopt;
  Integers axes = all_axes(first->size());
  for (const Wire* next : circuit_.path_to(wire)) {
    if (!next->sizes || next->kind == Wire::Kind::kAffine || next->kind == Wire::Kind::kWeighted) return std::nullopt;
    const Integers before = std::exchange(axes, {});
    const Integers& sizes = *sizes_on(next->parent);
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

// Puts the axes of a wire that lies as an origin does into the order that axes_at_origin() gave.
WireId Lowering::as_seen_from(WireId wire, const Integers& origin_axes, const Integers& sizes) {
  Integers order = origin_axes;
  std::erase(order, -1);
  for (const int64_t axis : all_axes(sizes_on(wire)->size())) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  }
  return regroup(permute(wire, order), sizes);
}

// Adds a crop or a resize. Exporters write one for each axis, and a transposed convolution's padding as a crop.
WireId Lowering::add_spanning(Node node) {
  std::erase_if(node.spans, [](const Span& span) { return span.idle(); });
  const WireId wire = node.operands[0];
  if (node.spans.empty()) return wire;
  Integers sizes = *sizes_on(wire);
  for (const Span& span : node.spans) sizes[span.axis] = span.to;

  Node earlier = circuit_.source_of(wire);
  const bool trims = earlier.transposed && node.kind == Node::Kind::kCrop && node.fill.empty();
  const bool has_own_padding = std::ranges::any_of(earlier.spans, pads);
  const bool extends = earlier.kind == node.kind && earlier.function == node.function && earlier.fill == node.fill;
  const std::optional<Integers> axes = trims || extends ? axes_at_origin(wire) : std::nullopt;
  Integers joint = axes ? *sizes_on(earlier.outputs[0]) : Integers{};
  const bool joins = axes && std::ranges::all_of(node.spans, [&](Span span) {
                       span.axis = (*axes)[span.axis];
                       if (span.axis < 0) return false;
                       joint[span.axis] = span.to;
                       const auto same_axis = std::ranges::find(earlier.spans, span.axis, &Span::axis);
                       if (same_axis == earlier.spans.end()) {
                         earlier.spans.push_back(span);
                         return extends;
                       }
                       same_axis->window.pad_before -= span.window.pad_before;
                       same_axis->window.pad_after -= span.window.pad_after;
                       same_axis->to = span.to;
                       return trims && span.window.stride == 1;
                     });
  if (joins) {
    std::erase_if(earlier.kept,
                  [&](const Kept& kept) { return std::ranges::count(earlier.spans, kept.axis, &Span::axis) > 0; });
    if (trims && !has_own_padding) earlier.padded_by = layer_;
    set_aside(layer_, fmt::format("completes {}", model_.layers[earlier.layer].name));
    return as_seen_from(add(std::move(earlier), joint), *axes, sizes);
  }
  for (const int64_t axis : all_axes(sizes.size())) {
    if (std::ranges::count(node.spans, axis, &Span::axis) == 0) node.kept.push_back({0, axis, 0, axis});
  }
  node.never_negative = is_never_negative(wire) && !node.fill.starts_with('-');
  return add(std::move(node), sizes);
}

// One dense layer whose features are dealt out in equal shares is several, as for the queries, keys and values.
std::optional<WireId> Lowering::part_of_dense_layer(WireId wire, const Span& span) {
  Node dense = circuit_.source_of(wire);
  const bool is_share =
      span.window.stride == 1 && !pads(span) && span.from % span.to == 0 && span.window.pad_before % span.to == 0;
  if (dense.kind != Node::Kind::kLinear || !dense.spans.empty() || !is_share) return std::nullopt;
  Integers made = *sizes_on(dense.outputs[0]);
  if (made.empty() || dense.kept.size() + 1 != made.size() ||
      dense.properties.back().value != std::to_string(made.back()))
    return std::nullopt;
  Arrangement origin;
  for (const int64_t axis : all_axes(made.size())) origin.axes.push_back({whole_axis(axis, made[axis])});
  Arrival arrival = arrive(circuit_, wire, origin);
  if (!arrival.arrangement || !arrival.affine.is_identity() || std::ranges::any_of(arrival.weights, &Weights::scales))
    return std::nullopt;
  const int64_t shares = span.from / span.to;
  made.back() /= shares;
  if (take_outer(arrival.arrangement->axes[span.axis].strands, shares) !=
      Strands{{made.size() - 1, made.back(), shares}})
    return std::nullopt;

  Integers lengths;
  Integers ranks;
  const Strands rest = strands_of(*arrival.arrangement);
  for (const Strand& strand : rest) {
    lengths.push_back(strand.size);
    ranks.push_back(std::ranges::count_if(rest, [&](const Strand& other) { return lies_outside(other, strand); }));
  }
  Integers sizes = *sizes_on(wire);
  sizes[span.axis] = span.to;
  dense.bias = dense.bias || !arrival.weights.empty();
  dense.properties.back().value = std::to_string(made.back());
  set_aside(layer_, fmt::format("deals out the features of {}", model_.layers[dense.layer].name));
  return regroup(unsorted(add(std::move(dense), made), lengths, ranks), sizes);
}

WireId Lowering::crop(WireId wire, std::vector<Span> spans, std::string fill) {
  const Node& source = circuit_.source_of(wire);
  std::erase_if(spans, [](const Span& span) { return span.idle(); });
  // The last step of a sequence is the final state.
  if (source.kind == Node::Kind::kRecurrent && circuit_.wires[wire].output == 0 && spans.size() == 1) {
    const std::optional<Integers> axes = axes_at_origin(wire);
    const Span& span = spans[0];
    if (axes && (*axes)[span.axis] == 1 && span.to == 1 && span.window.pad_before == 1 - span.from) {
      Integers sizes = *sizes_on(wire);
      sizes[span.axis] = 1;
      set_aside(layer_, fmt::format("takes the last step of {}", model_.layers[source.layer].name));
      return as_seen_from(source.outputs[1], *axes, sizes);
    }
  }
  if (const std::optional<WireId> part = spans.size() == 1 ? part_of_dense_layer(wire, spans[0]) : std::nullopt)
    return *part;
  if (std::ranges::none_of(spans, pads)) fill.clear();
  return add_spanning({.kind = Node::Kind::kCrop,
                       .function = fill.empty() ? "slice" : "pad",
                       .layer = layer_,
                       .operands = {wire},
                       .spans = std::move(spans),
                       .fill = std::move(fill)});
}

// The windows that the step's rule recorded, in the order of the axes. Nothing if it did more than slide or keep.
std::optional<std::vector<Span>> Lowering::recorded_spans() const {
  std::vector<Span> spans;
  const Integers sizes = *output_sizes();
  for (const Link& link : links_into(0)) {
    if (link.from.value != input(0) || link.kind == LinkKind::kReduced) continue;
    const bool slides = link.kind == LinkKind::kWindow || link.kind == LinkKind::kSpread;
    if (link.kind == LinkKind::kSizeOnly && std::ranges::count(spans, link.from.axis, &Span::axis) > 0) continue;
    if (link.kind == LinkKind::kScaled) return std::nullopt;
    if (slides)
      spans.push_back({link.from.axis, inference_.window_of(link), input_sizes()[link.from.axis], sizes[link.to.axis]});
  }
  return spans;
}

// TensorFlow enlarges an image by repeating a new axis and merging it with the one before.
void Lowering::lower_reshape() {
  const WireId wire = wire_of(input(0));
  const Node repeat = circuit_.source_of(wire);
  set_aside(layer_, "only regroups the axes");
  if (repeat.function != "repeat" || repeat.outputs[0] != wire) return give(wire);
  const Integers before = *sizes_on(repeat.operands[0]);
  Integers enlarged = before;
  Node resize{.kind = Node::Kind::kResize,
              .function = "resize",
              .layer = repeat.layer,
              .operands = repeat.operands,
              .resize = Resize{.coordinates = "asymmetric", .nearest_rounding = "floor"}};
  for (const int64_t axis : all_axes(before.size())) {
    const int64_t times = input_sizes()[axis] / before[axis];
    if (times == 1) continue;
    if (axis < 2 || before[axis - 1] == 1 || before[axis] != 1 || before[axis - 1] != input_sizes()[axis - 1])
      return give(wire);
    enlarged[axis - 1] *= times;
    resize.spans.push_back({.axis = axis - 1, .from = before[axis - 1], .to = enlarged[axis - 1]});
  }
  give(without_ones(enlarged) == without_ones(*output_sizes()) ? add_spanning(std::move(resize)) : wire);
}

// Any other step that keeps every cell may move axes, and then merge them or before that split them.
void Lowering::lower_by_lineage() {
  const Integers sizes = *output_sizes();
  Integers sources;
  std::vector<Integers> sources_by_axis(sizes.size());
  for (const Link& link : links_into(0)) {
    if (link.from.value != input(0) || link.kind == LinkKind::kSizeOnly) continue;
    sources.push_back(link.from.axis);
    sources_by_axis[link.to.axis].push_back(link.from.axis);
  }
  WireId wire = wire_of(input(0));
  if (std::ranges::is_permutation(sources, all_axes(input_sizes().size()))) {
    wire = permute(wire, sources);
  } else if (std::ranges::all_of(sources_by_axis, [](const Integers& list) { return list.size() == 1; })) {
    wire = unsorted(wire, sizes, sources);
  }
  set_aside(layer_, std::ranges::is_sorted(sources) ? "only regroups the axes" : "only moves the axes");
  give(wire);
}

// Regroups a wire into these sizes, given that its cells lie as if their axes were sorted by `ranks`.
WireId Lowering::unsorted(WireId wire, const Integers& sizes, const Integers& ranks) {
  const Integers order = sorting_order(ranks);
  Integers sorted;
  for (const int64_t axis : order) sorted.push_back(sizes[axis]);
  return permute(regroup(wire, sorted), sorting_order(order));
}

bool Lowering::lower_slice(const Slice& slice) {
  std::optional<std::vector<Span>> spans = recorded_spans();
  const std::optional<Integers> starts = integers(slice.starts);
  if (!spans || !starts || !integers(slice.ends)) return false;
  const Integers sizes = input_sizes();
  const Integers cells = dropped_cells(slice, *starts, integers(slice.axes), sizes);
  const std::vector<Link> links = links_into(0);
  for (const int64_t axis : all_axes(sizes.size())) {
    const auto goes_on = [&](const Link& link) {
      return link.from == AxisRef{input(0), static_cast<int32_t>(axis)} && link.kind != LinkKind::kSizeOnly;
    };
    if (std::ranges::none_of(links, goes_on)) spans->push_back(cut_span(axis, sizes[axis], cells[axis], 1));
  }
  give(crop(wire_of(input(0)), *std::move(spans)));
  return true;
}

bool Lowering::lower_split(const Split& split) {
  const Integers sizes = input_sizes();
  const std::optional<Integers> stated = integers(split.axis);
  if (!stated || stated->size() != 1) return false;
  const int64_t axis = ((*stated)[0] + std::ssize(sizes)) % std::ssize(sizes);
  Integers counts;
  for (size_t i = 0; i < step_->outputs.size(); ++i) {
    if (!output_sizes(i)) return false;
    counts.push_back(split.drops_axis ? 1 : (*output_sizes(i))[axis]);
  }
  int64_t first = 0;
  for (size_t i = 0; i < counts.size(); first += counts[i++])
    give(crop(wire_of(input(0)), {cut_span(axis, sizes[axis], first, counts[i])}), i);
  return true;
}

bool Lowering::lower_pad(const Pad& pad) {
  const std::optional<std::vector<Span>> spans = recorded_spans();
  if (!spans || !integers(pad.amounts)) return false;
  const double value = number(input(2)).value_or(pad.value);
  constexpr double kBelowAnyValue = -6e4;
  give(crop(wire_of(input(0)), *spans,
            pad.mode != "constant"   ? pad.mode
            : value == 0             ? "zeros"
            : value < kBelowAnyValue ? "-inf"
                                     : fmt::format("{:.4g}", value)));
  return true;
}

void Lowering::lower_resize(const Operation& operation) {
  const Resize& resize = *operation.as<Resize>();
  const Integers from = input_sizes();
  const Integers to = *output_sizes();
  const std::vector<const Tensor*> operands = inference_.operands_of(*step_);
  const Scalars scales = resize.sizes.read(operands).value_or(Scalars{}).empty()
                             ? resize.scales.read(operands).value_or(Scalars{})
                             : Scalars{};
  const Integers listed = integers(resize.axes).value_or(all_axes(from.size()));
  Node node{.kind = Node::Kind::kResize,
            .function = "resize",
            .layer = layer_,
            .operands = {wire_of(input(0))},
            .resize = operation};
  for (size_t i = 0; i < listed.size(); ++i) {
    const int64_t axis = (listed[i] + std::ssize(from)) % std::ssize(from);
    node.spans.push_back({.axis = axis,
                          .from = from[axis],
                          .to = to[axis],
                          .scale = i < scales.size() ? scales[i].number().value_or(0) : 0});
  }
  give(add_spanning(std::move(node)));
}

WireId Lowering::concatenate(const std::vector<WireId>& parts, int64_t axis, const Integers& sizes,
                             const Integers& constant_places) {
  if (parts.size() == 1 && constant_places.empty()) return parts[0];
  Node node{.kind = Node::Kind::kConcat, .function = "concatenation", .layer = layer_, .operands = parts};
  for (size_t part = 0; part < parts.size(); ++part) {
    for (const int64_t other : all_axes(sizes.size())) {
      if (other != axis) node.kept.push_back({0, other, part, other});
    }
    node.along.push_back({part, {axis}});
  }
  node.properties.push_back(
      {"places of constant parts", constant_places.empty() ? "none" : to_string(constant_places)});
  node.never_negative =
      constant_places.empty() && std::ranges::all_of(parts, [&](WireId wire) { return is_never_negative(wire); });
  return add(std::move(node), sizes);
}

bool Lowering::lower_concat(int64_t axis, bool new_axis) {
  const Integers sizes = *output_sizes();
  if (sizes.empty()) return false;
  axis = (axis + std::ssize(sizes)) % std::ssize(sizes);
  std::vector<WireId> parts;
  Integers constant_places;
  for (size_t i = 0; i < step_->inputs.size(); ++i) {
    if (!is_data(i)) {
      if (sizes_of(inference_.tensor(input(i)))) constant_places.push_back(static_cast<int64_t>(i));
      continue;
    }
    Integers part = input_sizes(i);
    if (part.size() + (new_axis ? 1 : 0) != sizes.size()) return false;
    if (new_axis) part.insert(part.begin() + axis, 1);
    parts.push_back(regroup(wire_of(input(i)), part));
  }
  give(concatenate(parts, axis, sizes, constant_places));
  return true;
}

bool Lowering::lower_centre_crop() {
  const Integers from = input_sizes();
  const Integers to = *output_sizes();
  if (!std::ranges::equal(from, to, std::greater_equal())) return false;
  std::vector<Span> spans;
  for (const int64_t axis : all_axes(from.size()))
    spans.push_back(cut_span(axis, from[axis], (from[axis] - to[axis]) / 2, to[axis]));
  give(crop(wire_of(input(0)), std::move(spans)));
  return true;
}

// Core ML's concatenation can shuffle the channels as it joins them.
bool Lowering::lower_interleave() {
  const WireId wire = wire_of(input(0));
  const Node& joined = circuit_.source_of(wire);
  if (joined.kind != Node::Kind::kConcat || joined.outputs[0] != wire) return false;
  const int64_t axis = joined.along[0].axes[0];
  const int64_t parts = std::ssize(joined.operands);
  Integers split = input_sizes();
  if (split[axis] % parts != 0) return false;
  split[axis] /= parts;
  split.insert(split.begin() + axis, parts);
  Integers order = all_axes(split.size());
  std::swap(order[axis], order[axis + 1]);
  give(permute(regroup(wire, split), order));
  return true;
}

bool Lowering::lower_arrangement(const Operation& operation) {
  if (const auto* concat = operation.as<Concat>()) return lower_concat(concat->axis, concat->new_axis);
  if (!is_data(0)) return false;
  const WireId wire = wire_of(input(0));
  const Integers sizes = input_sizes();
  if (const auto* slice = operation.as<Slice>()) return lower_slice(*slice);
  if (const auto* split = operation.as<Split>()) return lower_split(*split);
  if (const auto* pad = operation.as<Pad>()) return lower_pad(*pad);
  if (const auto* pattern = operation.as<Pattern>()) {
    if (pattern->function == "interleave") return lower_interleave();
    if (pattern->function == "center_crop") return lower_centre_crop();
  }
  if (operation.as<Resize>() != nullptr) {
    lower_resize(operation);
  } else if (operation.as<Reshape>() != nullptr || operation.as<Flatten>() != nullptr) {
    lower_reshape();
  } else if (const auto* shuffle = operation.as<BlockShuffle>()) {
    const auto [split, order] = shuffle_steps(*shuffle, sizes);
    set_aside(layer_, "only rearranges the cells");
    give(permute(regroup(wire, split), order));
  } else if (const auto* gather = operation.as<Gather>()) {
    const std::optional<Integers> axes = integers(gather->axis);
    const std::optional<Integers> cells = integers(Argument::operand(1));
    if (!axes || !cells || cells->empty() || gather->batch_axes != 0) return false;
    const int64_t axis = (axes->front() + std::ssize(sizes)) % std::ssize(sizes);
    return lower_picking(axis, *cells);
  } else if (operation.as<Tile>() != nullptr || operation.as<Expand>() != nullptr) {
    Integers lined_up = sizes;
    const Integers result = *output_sizes();
    lined_up.insert(lined_up.begin(), result.size() - sizes.size(), 1);
    Node node{.function = "repeat", .layer = layer_, .operands = {regroup(wire, lined_up)}};
    for (const int64_t axis : all_axes(result.size())) {
      if (lined_up[axis] == result[axis]) node.kept.push_back({0, axis, 0, axis});
      if (lined_up[axis] != result[axis])
        node.spans.push_back({.axis = axis, .from = lined_up[axis], .to = result[axis]});
    }
    set_aside(layer_, "only repeats cells");
    give(node.spans.empty() ? wire : add(std::move(node), result));
  } else if (keeps_every_cell(operation, sizes, *output_sizes())) {
    lower_by_lineage();
  } else {
    return false;
  }
  return true;
}

// A gather of constant indices may be a slice, or an enlargement that repeats each cell.
bool Lowering::lower_picking(int64_t axis, Integers cells) {
  const int64_t size = input_sizes()[axis];
  const int64_t count = std::ssize(cells);
  for (int64_t& cell : cells) cell += cell < 0 ? size : 0;
  const auto picks = [&](const auto& cell_at) {
    return std::ranges::all_of(all_axes(cells.size()), [&](int64_t i) { return cells[i] == cell_at(i); });
  };
  if (picks([&](int64_t i) { return cells[0] + i; })) {
    give(crop(wire_of(input(0)), {cut_span(axis, size, cells[0], count)}));
  } else if (picks([&](int64_t i) { return i * size / count; })) {
    give(add_spanning({.kind = Node::Kind::kResize,
                       .function = "resize",
                       .layer = layer_,
                       .operands = {wire_of(input(0))},
                       .spans = {{.axis = axis, .from = size, .to = count}},
                       .resize = Resize{.coordinates = "asymmetric", .nearest_rounding = "floor"}}));
  } else {
    Node node = node_of_step(Node::Kind::kOther, "gather");
    node.properties.push_back({"indices", to_string(cells)});
    add_for_step(std::move(node));
  }
  return true;
}

}  // namespace shapescope::diff
