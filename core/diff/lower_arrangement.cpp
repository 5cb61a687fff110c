// Reshapes, transposes, repeats and concatenations.
#include "core/diff/lowering.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/own_rule.h"
#include "core/ops/pattern.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/window.h"

namespace shapescope::diff {
namespace {

bool keeps_every_element(const Operation& operation, const Integers& from, const Integers& to) {
  if (operation.family() != Family::kReshaping || operation.as<BatchShuffle>() != nullptr) return false;
  return operation.as<Pattern>() != nullptr ? from != to && without_ones(from) == without_ones(to)
                                            : count_elements(from) == count_elements(to);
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
             : canonical_.add_wire(wire, {.kind = Wire::Kind::kRegrouped, .layer = layer_, .sizes = sizes});
}

WireId Lowering::permute(WireId wire, const Integers& order) {
  if (std::ranges::is_sorted(order)) return wire;
  Integers sizes;
  for (const int64_t axis : order) sizes.push_back((*sizes_on(wire))[axis]);
  return canonical_.add_wire(wire, {.kind = Wire::Kind::kPermuted, .layer = layer_, .sizes = sizes, .axes = order});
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

WireId Lowering::tile(WireId wire, const Integers& result) {
  const Integers sizes = lined_up(*sizes_on(wire), result.size());
  Node node{.function = "repeat", .layer = layer_, .operands = {regroup(wire, sizes)}};
  for (const int64_t axis : all_axes(result.size())) {
    if (sizes[axis] == result[axis]) node.kept.push_back({0, axis, 0, axis});
    if (sizes[axis] != result[axis]) node.spans.push_back({.axis = axis, .from = sizes[axis], .to = result[axis]});
  }
  return node.spans.empty() ? wire : add(std::move(node), result);
}

// TensorFlow enlarges an image by repeating a new axis and merging it with the one before.
void Lowering::lower_reshape() {
  const WireId wire = wire_of(input(0));
  const Node repeat = canonical_.source_of(wire);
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

// Any other step that keeps every element may move axes, and then merge them or before that split them.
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

// Regroups a wire into these sizes, given that its elements lie as if their axes were sorted by `ranks`.
WireId Lowering::unsorted(WireId wire, const Integers& sizes, const Integers& ranks) {
  const Integers order = sorting_order(ranks);
  Integers sorted;
  for (const int64_t axis : order) sorted.push_back(sizes[axis]);
  return permute(regroup(wire, sorted), sorting_order(order));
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
  const std::optional<WireId> rolled = rewrites_ && constant_places.empty() ? roll_frames(parts, axis) : std::nullopt;
  give(rolled ? *rolled : concatenate(parts, axis, sizes, constant_places));
  for (const int64_t place : constant_places) {
    const Tensor& part = inference_.tensor(input(place));
    const Integers own = without_ones(sizes_of(part).value_or(Integers{}));
    const std::string shape = own.size() > 1 ? fmt::format(" ({})", shape_text(part)) : "";
    canonical_.nodes.back().properties.push_back(
        constant_property(fmt::format("input {}{}", place + 1, shape), input(place)));
  }
  return true;
}

// Core ML's concatenation can shuffle the channels as it joins them.
bool Lowering::lower_interleave() {
  const WireId wire = wire_of(input(0));
  const Node& joined = canonical_.source_of(wire);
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

// The transformers library reshapes a mask by looking up each of its elements. Too many indices to list are trusted.
bool Lowering::picks_mask_in_order(const Operation& operation) const {
  const bool by_tuples = operation.as<GatherNd>() != nullptr;
  if ((!by_tuples && operation.as<Gather>() == nullptr) || is_data(1) ||
      inference_.tensor(input(0)).type != ElementType::kBool ||
      count_elements(input_sizes()) != count_elements(*output_sizes()))
    return false;
  const std::optional<Integers> indices = integers(Argument::operand(1));
  if (!indices) return true;
  const auto width = by_tuples ? sizes_of(inference_.tensor(input(1))).value_or(Integers{1}).back() : 1;
  for (auto next = indices->begin() + width; next < indices->end(); next += width) {
    if (!std::lexicographical_compare(next - width, next, next, next + width)) return false;
  }
  return true;
}

// Whether the model's data give the step its sizes, so that the stand-ins for those say nothing.
bool Lowering::is_steered_by_data(const Operation& operation) const {
  if (const auto* resize = operation.as<Resize>()) return reads_data(resize->sizes) || reads_data(resize->scales);
  if (const auto* reshape = operation.as<Reshape>()) return reads_data(reshape->target);
  if (const auto* split = operation.as<Split>()) return reads_data(split->sizes);
  if (const auto* tiling = operation.as<Tile>()) return reads_data(tiling->repeats);
  const auto* expand = operation.as<Expand>();
  return expand != nullptr && reads_data(expand->target);
}

bool Lowering::lower_arrangement(const Operation& operation) {
  if (const auto* concat = operation.as<Concat>()) return lower_concat(concat->axis, concat->new_axis);
  if (!is_data(0) || is_steered_by_data(operation)) return false;
  const WireId wire = wire_of(input(0));
  const Integers sizes = input_sizes();
  if (const auto* slice = operation.as<Slice>()) return lower_slice(*slice);
  if (const auto* split = operation.as<Split>()) return lower_split(*split);
  if (const auto* pad = operation.as<Pad>()) return lower_pad(*pad);
  if (const auto* pattern = operation.as<Pattern>()) {
    if (pattern->function == "interleave") return lower_interleave();
    if (pattern->function == "center_crop") return lower_centre_crop();
  }
  if (const auto* resize = operation.as<Resize>()) {
    // A region is resampled even where no size changes.
    if (resize->coordinates == "tf_crop_and_resize") return false;
    lower_resize(operation);
  } else if (operation.as<Reshape>() != nullptr || operation.as<Flatten>() != nullptr) {
    lower_reshape();
  } else if (const auto* shuffle = operation.as<BlockShuffle>()) {
    const auto [split, order] = shuffle_steps(*shuffle, sizes);
    set_aside(layer_, "only rearranges the elements");
    give(permute(regroup(wire, split), order));
  } else if (picks_mask_in_order(operation)) {
    set_aside(layer_, "only regroups the axes");
    give(wire);
  } else if (const auto* gather = operation.as<Gather>()) {
    const std::optional<Integers> axes = integers(gather->axis);
    const std::optional<Integers> elements = integers(Argument::operand(1));
    if (!axes || !elements || elements->empty() || gather->batch_axes != 0) return false;
    const int64_t axis = (axes->front() + std::ssize(sizes)) % std::ssize(sizes);
    return lower_picking(axis, *elements);
  } else if (operation.as<Tile>() != nullptr || operation.as<Expand>() != nullptr) {
    set_aside(layer_, "only repeats elements");
    const WireId tiled = tile(wire, *output_sizes());
    // These can be compared even where the two models' sizes have parted.
    if (tiled != wire && operation.as<Tile>() != nullptr) {
      Integers counts;
      for (const Span& span : canonical_.nodes.back().spans) counts.push_back(span.to / span.from);
      std::ranges::sort(counts);
      canonical_.nodes.back().properties = {{"repeats", to_string(counts)}};
    }
    give(tiled);
  } else if (operation.as<OwnRule>() != nullptr && step_->inputs.size() > 1) {
    return false;  // its other operands say where the elements go
  } else if (keeps_every_element(operation, sizes, *output_sizes())) {
    lower_by_lineage();
  } else {
    return false;
  }
  return true;
}

}  // namespace shapescope::diff
