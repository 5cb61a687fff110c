// Slices, pads and resizes.
#include <array>
#include <tuple>

#include "core/diff/lowering.h"
#include "core/ops/join.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"

namespace shapescope::diff {
namespace {

Span cut_span(int64_t axis, int64_t size, int64_t first, int64_t count) {
  return {axis, {.pad_before = -first, .pad_after = first + count - size}, size, count};
}

bool pads(const Span& span) { return span.window.pad_before > 0 || span.window.pad_after > 0; }

// Small enough to calculate with. A rule cannot bound a window on a size that depends on the data.
bool is_modest(const WindowSpan& window) {
  constexpr int64_t kLongest = int64_t{1} << 30;
  return std::ranges::all_of(
      std::array{window.kernel, window.stride, window.dilation, window.pad_before, window.pad_after},
      [](int64_t length) { return -kLongest <= length && length <= kLongest; });
}

bool same_resampling(const Node& a, const Node& b) {
  const auto manner = [](const Node& node) {
    const Resize& resize = *node.resize->as<Resize>();
    return std::tie(resize.method, resize.coordinates, resize.nearest_rounding, resize.antialias);
  };
  return !a.resize || !b.resize || manner(a) == manner(b);
}

// The first element that a slice takes from each axis that it drops, by axis.
Integers dropped_elements(const Slice& slice, const Integers& starts, const std::optional<Integers>& axes,
                          const Integers& sizes) {
  const auto has = [](int64_t mask, size_t i) { return i < 63 && ((mask >> i) & 1) != 0; };
  const auto rank = std::ssize(sizes);
  Integers elements(sizes.size());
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
      elements[axis] = starts[i] < 0 ? starts[i] + sizes[axis] : starts[i];
  }
  return elements;
}

}  // namespace

// Adds a crop or a resize. Exporters write one for each axis, and a transposed convolution's padding as a crop.
WireId Lowering::add_spanning(Node node) {
  std::erase_if(node.spans, [](const Span& span) { return span.idle(); });
  const WireId wire = node.operands[0];
  if (node.spans.empty()) return wire;
  Integers sizes = *sizes_on(wire);
  for (const Span& span : node.spans) sizes[span.axis] = span.to;

  Node earlier = canonical_.source_of(wire);
  const bool trims = earlier.transposed && node.kind == Node::Kind::kCrop && node.fill.empty();
  const bool has_own_padding = std::ranges::any_of(earlier.spans, pads);
  const bool extends = earlier.kind == node.kind && earlier.function == node.function && earlier.fill == node.fill &&
                       same_resampling(earlier, node);
  const std::optional<Integers> axes = trims || extends ? canonical_.axes_at_origin(wire) : std::nullopt;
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
  Node dense = canonical_.source_of(wire);
  const bool is_share =
      span.window.stride == 1 && !pads(span) && span.from % span.to == 0 && span.window.pad_before % span.to == 0;
  if (dense.kind != Node::Kind::kLinear || !dense.spans.empty() || !is_share) return std::nullopt;
  Integers made = *sizes_on(dense.outputs[0]);
  if (made.empty() || dense.kept.size() + 1 != made.size() || dense.out_channels != made.back()) return std::nullopt;
  Arrangement origin;
  for (const int64_t axis : all_axes(made.size())) origin.axes.push_back({whole_axis(axis, made[axis])});
  Arrival arrival = arrive(canonical_, wire, origin);
  if (!arrival.arrangement || !arrival.affine.is_identity() || std::ranges::any_of(arrival.weights, &Weights::scales))
    return std::nullopt;
  const int64_t shares = span.from / span.to;
  made.back() /= shares;
  if (take_outer(arrival.arrangement->axes[span.axis].factors, shares) !=
      AxisFactors{{made.size() - 1, made.back(), shares}})
    return std::nullopt;

  Integers lengths;
  Integers ranks;
  const AxisFactors rest = factors_of(*arrival.arrangement);
  for (const AxisFactor& factor : rest) {
    lengths.push_back(factor.size);
    ranks.push_back(std::ranges::count_if(rest, [&](const AxisFactor& other) { return lies_outside(other, factor); }));
  }
  Integers sizes = *sizes_on(wire);
  sizes[span.axis] = span.to;
  dense.bias = dense.bias || !arrival.weights.empty();
  dense.out_channels = made.back();
  dense.properties.back().value = std::to_string(made.back());
  set_aside(layer_, fmt::format("deals out the features of {}", model_.layers[dense.layer].name));
  return regroup(unsorted(add(std::move(dense), made), lengths, ranks), sizes);
}

WireId Lowering::crop(WireId wire, std::vector<Span> spans, std::string fill) {
  const Node& source = canonical_.source_of(wire);
  std::erase_if(spans, [](const Span& span) { return span.idle(); });
  // The last step of a sequence is the final state.
  if (source.kind == Node::Kind::kRecurrent && canonical_.wires[wire].output == 0 && spans.size() == 1) {
    const std::optional<Integers> axes = canonical_.axes_at_origin(wire);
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
    if (link.kind == LinkKind::kScaled || (slides && !is_modest(inference_.window_of(link)))) return std::nullopt;
    if (slides)
      spans.push_back({link.from.axis, inference_.window_of(link), input_sizes()[link.from.axis], sizes[link.to.axis]});
  }
  return spans;
}

bool Lowering::lower_slice(const Slice& slice) {
  std::optional<std::vector<Span>> spans = recorded_spans();
  const std::optional<Integers> starts = integers(slice.starts);
  if (!spans || !starts || !integers(slice.ends)) return false;
  if (slice.steps.given(inference_.operands_of(*step_)) && !integers(slice.steps)) return false;
  const Integers sizes = input_sizes();
  const Integers elements = dropped_elements(slice, *starts, integers(slice.axes), sizes);
  const std::vector<Link> links = links_into(0);
  for (const int64_t axis : all_axes(sizes.size())) {
    const auto goes_on = [&](const Link& link) {
      return link.from == AxisRef{input(0), static_cast<int32_t>(axis)} && link.kind != LinkKind::kSizeOnly;
    };
    if (std::ranges::any_of(links, goes_on)) continue;
    if (elements[axis] < 0 || elements[axis] >= sizes[axis]) return false;
    spans->push_back(cut_span(axis, sizes[axis], elements[axis], 1));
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
  const bool is_given = pad.mode == "constant" && input(2) != kNoValue && pad.amounts.index != 2;
  if (is_given && is_data(2)) return false;
  const double value = number(input(2)).value_or(pad.value);
  constexpr double kBelowAnyValue = -6e4;
  if (is_given && value >= kBelowAnyValue)
    state({"padding value", setting_text(value), "0", LayerSetting::Role::kCarried});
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

// Stretches an axis to `count` elements.
WireId Lowering::repeat_each(WireId wire, int64_t axis, int64_t count) {
  return add_spanning({.kind = Node::Kind::kResize,
                       .function = "resize",
                       .layer = layer_,
                       .operands = {wire},
                       .spans = {{.axis = axis, .from = (*sizes_on(wire))[axis], .to = count}},
                       .resize = Resize{.coordinates = "asymmetric", .nearest_rounding = "floor"}});
}

// A gather of constant indices may be a slice, or an enlargement that repeats each element.
bool Lowering::lower_picking(int64_t axis, Integers elements) {
  const int64_t size = input_sizes()[axis];
  const int64_t count = std::ssize(elements);
  for (int64_t& element : elements) element += element < 0 ? size : 0;
  if (std::ranges::any_of(elements, [&](int64_t element) { return element < 0 || element >= size; })) return false;
  const auto picks = [&](const auto& element_at) {
    return std::ranges::all_of(all_axes(elements.size()), [&](int64_t i) { return elements[i] == element_at(i); });
  };
  if (picks([&](int64_t i) { return elements[0] + i; })) {
    give(crop(wire_of(input(0)), {cut_span(axis, size, elements[0], count)}));
  } else if (picks([&](int64_t i) { return i * size / count; })) {
    give(repeat_each(wire_of(input(0)), axis, count));
  } else {
    Node node = node_of_step(Node::Kind::kOther, "gather");
    node.properties.push_back({"indices", to_string(elements)});
    add_for_step(std::move(node));
  }
  return true;
}

}  // namespace shapescope::diff
