// Layers with weights or windows, and reductions.
#include "core/diff/lowering.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/linear.h"
#include "core/ops/own_rule.h"
#include "core/ops/pattern.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"
#include "core/ops/window.h"

namespace shapescope::diff {
namespace {

// An axis that a window of one element walks is as good as kept, so a 1×1 convolution is a dense layer.
void keep_idle_axes(Node& node) {
  for (const Span& span : node.spans) {
    if (span.idle()) node.kept.push_back({0, span.axis, 0, span.axis});
    std::erase(node.along[0].axes, span.axis);
  }
}

// The elements of the output that no operand's axis gives.
int64_t new_elements(const Node& node, Integers sizes) {
  for (const Kept& kept : node.kept) sizes[kept.output_axis] = 1;
  for (const Span& span : node.spans) sizes[span.axis] = 1;
  return count_elements(sizes);
}

}  // namespace

bool Lowering::is_never_negative(WireId wire) const {
  const auto shifts = [](const Wire* next) {
    return next->kind == Wire::Kind::kAffine || next->kind == Wire::Kind::kWeighted;
  };
  return canonical_.source_of(wire).never_negative && std::ranges::none_of(canonical_.path_to(wire), shifts);
}

// One that is known to be all zeros is none.
bool Lowering::has_bias(ValueId value, bool stated) const {
  if (value == kNoValue) return stated;
  const auto& elements = inference_.tensor(value).elements;
  return !elements || std::ranges::any_of(*elements, [](const Scalar& element) { return element.number() != 0; });
}

// Makes a padding layer in front of a window part of that window.
void Lowering::take_in_padding(Node& node) {
  const WireId wire = node.operands[0];
  const Node pad = canonical_.source_of(wire);
  const bool has_own = std::ranges::any_of(node.spans, &Span::reads_padding);
  if (pad.kind != Node::Kind::kCrop || pad.fill.empty() || (has_own && pad.fill != node.fill)) return;
  const std::optional<Integers> axes = canonical_.axes_at_origin(wire);
  if (!axes) return;
  std::vector<Span> spans = node.spans;
  Integers sizes = *sizes_on(wire);
  for (const Span& padding : pad.spans) {
    const auto span = std::ranges::find_if(spans, [&](const Span& own) { return (*axes)[own.axis] == padding.axis; });
    if (span == spans.end() || padding.window.pad_before < 0 || padding.window.pad_after < 0) return;
    span->window.pad_before += padding.window.pad_before;
    span->window.pad_after += padding.window.pad_after;
    span->from = sizes[span->axis] = padding.from;
  }
  node.spans = std::move(spans);
  node.fill = pad.fill;
  if (!has_own) node.padded_by = pad.layer;
  node.operands[0] = as_seen_from(pad.operands[0], *axes, sizes);
  set_aside(pad.layer, fmt::format("the padding of {}", model_.layers[node.layer].name));
}

bool Lowering::lower_convolution(const Convolution& convolution) {
  const std::optional<std::vector<Span>> spans = recorded_spans();
  if (!spans || is_data(1) || is_data(2)) return false;
  Node node = node_of_step(Node::Kind::kLinear, "linear");
  node.operands.resize(1);
  node.along.resize(1);
  node.spans = *spans;
  node.fill = "zeros";
  node.bias = has_bias(input(2), convolution.bias);
  node.weights = stored_source(input(1));
  if (!convolution.transposed) take_in_padding(node);
  keep_idle_axes(node);
  node.transposed = convolution.transposed && !std::ranges::all_of(node.spans, &Span::idle);
  if (node.along[0].axes.size() != 1) return false;

  const int64_t channels = input_sizes()[node.along[0].axes[0]];
  const int64_t filters = new_elements(node, *output_sizes());
  const Sizes weights = input(1) == kNoValue ? std::nullopt : sizes_of(inference_.tensor(input(1)));
  int64_t groups = convolution.groups;
  if (convolution.weights == Convolution::Weights::kOutKernelIn && weights) groups = channels / weights->back();
  if (convolution.weights == Convolution::Weights::kOneKernelOut || convolution.depth_multiplier > 0) groups = channels;
  const bool depthwise = groups > 1 && groups == channels;
  if (depthwise && filters == channels && std::ranges::all_of(node.spans, &Span::idle)) {
    give(weigh(node.operands[0], node.along[0].axes, true));
    return true;
  }
  node.out_channels = filters;
  node.properties = {{"groups", depthwise ? "one for each channel" : std::to_string(groups)},
                     {"output channels", std::to_string(filters), depthwise}};
  add_for_step(std::move(node));
  return true;
}

bool Lowering::lower_batch_shuffle(const BatchShuffle& shuffle) {
  const std::optional<Integers> blocks = integers(shuffle.blocks);
  const std::optional<Integers> margins = integers(shuffle.margins);
  if (!blocks || !margins || margins->size() != 2 * blocks->size()) return false;
  Node node = node_of_step(Node::Kind::kOther, shuffle.to_space ? "batch to space" : "space to batch");
  for (size_t i = 0; i < blocks->size(); ++i) {
    const int64_t axis = shuffle.first_axis + static_cast<int64_t>(i);
    const WindowSpan window{
        .dilation = (*blocks)[i], .pad_before = (*margins)[2 * i], .pad_after = (*margins)[2 * i + 1]};
    node.spans.push_back({axis, window, input_sizes()[axis], (*output_sizes())[axis]});
  }
  if (const std::optional<WireId> dilated = shuffle.to_space ? dilated_convolution(node.spans) : std::nullopt) {
    give(*dilated);
  } else {
    add_for_step(std::move(node));
  }
  return true;
}

// TensorFlow dilates a convolution by moving pixels into the batch before it, and back after it.
std::optional<WireId> Lowering::dilated_convolution(const std::vector<Span>& crops) {
  const WireId result = wire_of(input(0));
  Node node = canonical_.source_of(result);
  if (node.kind != Node::Kind::kLinear || node.transposed) return std::nullopt;
  const Node spread = canonical_.source_of(node.operands[0]);
  const std::optional<Integers> in_axes = canonical_.axes_at_origin(node.operands[0]);
  const std::optional<Integers> out_axes = canonical_.axes_at_origin(result);
  if (spread.function != "space to batch" || !in_axes || !out_axes || spread.spans.size() != crops.size())
    return std::nullopt;
  Integers in_sizes = *sizes_on(node.operands[0]);
  Integers out_sizes = *sizes_on(node.outputs[0]);
  for (size_t i = 0; i < crops.size(); ++i) {
    const Span& padding = spread.spans[i];
    const auto span =
        std::ranges::find(node.spans, padding.axis, [&](const Span& own) { return (*in_axes)[own.axis]; });
    if (span == node.spans.end() || span->window.stride != 1 || span->reads_padding() ||
        padding.window.dilation != crops[i].window.dilation)
      return std::nullopt;
    span->window.dilation *= padding.window.dilation;
    span->window.pad_before = padding.window.pad_before - crops[i].window.pad_before;
    span->window.pad_after = padding.window.pad_after - crops[i].window.pad_after;
    span->from = in_sizes[span->axis] = padding.from;
    span->to = out_sizes[span->axis] = crops[i].to;
  }
  const int64_t batch = (*out_axes)[0];
  if (batch < 0 || (*in_axes)[batch] != 0) return std::nullopt;
  in_sizes[batch] = out_sizes[batch] = (*output_sizes())[0];
  node.operands[0] = as_seen_from(spread.operands[0], *in_axes, in_sizes);
  for (const LayerId layer : {spread.layer, layer_})
    set_aside(layer, fmt::format("the dilation of {}", model_.layers[node.layer].name));
  take_in_padding(node);
  return as_seen_from(add(std::move(node), out_sizes), *out_axes, *output_sizes());
}

void Lowering::lower_dense(bool bias) {
  Node node = node_of_step(Node::Kind::kLinear, "linear");
  node.bias = bias;
  node.weights = stored_source(input(is_data(0) ? 1 : 0));
  node.out_channels = new_elements(node, *output_sizes());
  node.properties = {{"groups", "1"}, {"output channels", std::to_string(node.out_channels)}};
  add_for_step(std::move(node));
}

// Exporters scale either operand or the result, so all of it goes to the result.
void Lowering::lower_product() {
  Node node = node_of_step(Node::Kind::kProduct, "matrix product");
  node.commutes = node.operands.size() == 2;
  node.states_scaling = std::ranges::all_of(node.operands, [&](WireId wire) {
    return canonical_.source_of(wire).kind == Node::Kind::kInput && !canonical_.wires[wire].weighted;
  });
  Wire scaling{.kind = Wire::Kind::kAffine};
  for (WireId& operand : node.operands) {
    const auto [bare, taken] = without_last_affine(operand);
    if (taken.affine.is_identity() || taken.affine.shift != 0) continue;
    operand = bare;
    scaling.affine = scaling.affine.then(taken.affine);
    scaling.layer = taken.layer;
  }
  WireId product = add(std::move(node), output_sizes());
  if (!scaling.affine.is_identity()) product = canonical_.add_wire(product, scaling);
  const bool adds = step_->operation.as<Einsum>() == nullptr && has_bias(input(2), false);
  give(adds ? with_constant("add", product, input(2), false) : product);
}

bool Lowering::lower_pool(const Pool& pool) {
  const std::optional<std::vector<Span>> spans = recorded_spans();
  if (!spans) return false;
  Node node = node_of_step(Node::Kind::kPool, pool.function + " pool");
  node.spans = *spans;
  if (pool.function != "max" && (pool.function != "average" || pool.counts_padding) &&
      std::ranges::any_of(node.spans, &Span::reads_padding))
    node.fill = "zeros";
  take_in_padding(node);
  node.never_negative = is_never_negative(node.operands[0]);
  // Padding that never wins a maximum is as good as left out.
  if (pool.function == "max" && (node.fill == "-inf" || (node.fill == "zeros" && node.never_negative)))
    node.fill.clear();
  keep_idle_axes(node);
  std::erase_if(node.spans, [](const Span& span) { return span.idle(); });
  const auto covers_all = [&](const Span& span) {
    return span.to == 1 && span.window.dilation == 1 && span.window.kernel - span.window.pad_before >= span.from &&
           (node.fill.empty() || !span.reads_padding());
  };
  if (step_->outputs.size() == 1 && std::ranges::all_of(node.spans, covers_all)) {
    Integers axes;
    for (const Span& span : node.spans) axes.push_back(span.axis);
    give(reduce(node.operands[0], pool.function == "average" ? "mean" : pool.function, axes));
  } else {
    add_for_step(std::move(node));
  }
  return true;
}

std::optional<Integers> Lowering::reduced_axes(const Reduce& reduction, const Step& step) const {
  const size_t rank = sizes_on(wire_of(step.inputs[0]))->size();
  Integers axes = all_axes(rank);
  if (reduction.family() == Family::kPooling) {
    std::erase(axes, reduction.over == Reduce::Over::kSpaceChannelsFirst ? 1 : axes.back());
    std::erase(axes, 0);
    return axes;
  }
  const std::vector<const Tensor*> operands = inference_.operands_of(step);
  const std::optional<Scalars> listed = reduction.axes.given(operands) ? reduction.axes.read(operands) : Scalars{};
  if (!listed || !std::ranges::all_of(*listed, [](const Scalar& axis) { return axis.integer().has_value(); }))
    return std::nullopt;
  if (listed->empty() && reduction.over == Reduce::Over::kListedOrAll) return axes;
  std::erase_if(axes, [&](int64_t axis) {
    return std::ranges::none_of(
        *listed, [&](const Scalar& entry) { return counted_from_front(*entry.integer(), rank) == axis; });
  });
  return axes;
}

WireId Lowering::reduce(WireId wire, const std::string& function, Integers axes) {
  Integers sizes = *sizes_on(wire);
  const bool in_stages =
      function == "mean" || function == "sum" || function == "max" || function == "min" || function == "prod";
  if (in_stages) std::erase_if(axes, [&](int64_t axis) { return sizes[axis] == 1; });
  if (in_stages && axes.empty()) return wire;
  for (const int64_t axis : axes) sizes[axis] = 1;
  const Node earlier = canonical_.source_of(wire);
  const bool goes_on = in_stages && earlier.kind == Node::Kind::kReduce && earlier.function == function;
  if (const std::optional<Integers> origin_axes = goes_on ? canonical_.axes_at_origin(wire) : std::nullopt) {
    Integers both = earlier.along[0].axes;
    for (const int64_t axis : axes) both.push_back((*origin_axes)[axis]);
    set_aside(earlier.layer, fmt::format("completed by {}", model_.layers[layer_].name));
    return as_seen_from(reduce(earlier.operands[0], function, both), *origin_axes, sizes);
  }
  Node node{.kind = Node::Kind::kReduce,
            .function = function,
            .layer = layer_,
            .operands = {wire},
            .along = {{0, axes, function.starts_with("arg_")}}};
  for (const int64_t axis : all_axes(sizes.size())) {
    if (std::ranges::count(axes, axis) == 0) node.kept.push_back({0, axis, 0, axis});
  }
  return add(std::move(node), sizes);
}

// Adds a node that keeps the shape.
WireId Lowering::along_axes(WireId wire, Node node, Integers axes, bool ordered) {
  const Integers sizes = *sizes_on(wire);
  for (int64_t& axis : axes) axis = counted_from_front(axis, sizes.size());
  node.layer = layer_;
  node.operands = {wire};
  node.along = {{0, std::move(axes), ordered}};
  for (const int64_t axis : all_axes(sizes.size())) node.kept.push_back({0, axis, 0, axis});
  return add(std::move(node), sizes);
}

bool Lowering::lower_along_axis(const AlongAxis& along) {
  std::optional<Integers> axes = integers(along.axis);
  if (!axes) return false;
  const WireId wire = wire_of(input(0));
  if (along.with_later_axes && axes->size() == 1) {
    const size_t rank = input_sizes().size();
    for (int64_t axis = counted_from_front(axes->front(), rank) + 1; axis < static_cast<int64_t>(rank); ++axis)
      axes->push_back(axis);
  }
  // Further operands, such as the lengths of sequences.
  if (data_count() > 1) return false;
  if (along.axis.source != Argument::Source::kElements) state_constants(1, LayerSetting::Role::kCarried);
  if (along.function == "softmax") {
    give(softmax(wire, *axes));
    return true;
  }
  Node node{.function = along.function};
  if (along.function.starts_with("cum_"))
    node.properties = {{"direction", along.backwards ? "backwards" : "forwards"},
                       {"an element's own value", along.exclusive ? "left out" : "included"}};
  give(along_axes(wire, std::move(node), *axes, !along.function.ends_with("softmax")));
  return true;
}

bool Lowering::lower_layer(const Operation& operation) {
  const auto* dense = operation.as<Dense>();
  if (dense != nullptr || operation.as<MatMul>() != nullptr || operation.as<Einsum>() != nullptr) {
    if (is_data(2) || step_->inputs.size() < (dense != nullptr ? 1U : 2U)) return false;
    // The record cannot tell the two operands apart where they are one tensor.
    if (const auto* product = operation.as<MatMul>();
        product != nullptr && input(0) == input(1) && input_sizes().size() > 1) {
      const WireId wire = wire_of(input(0));
      Integers order = all_axes(input_sizes().size());
      std::swap(order.back(), order[order.size() - 2]);
      const WireId turned = permute(wire, order);
      give(multiply(product->transpose_a ? turned : wire, product->transpose_b ? wire : turned));
      return true;
    }
    if (data_count() > 1) {
      lower_product();
    } else {
      state_order_of_weights(operation);
      lower_dense(has_bias(input(2), dense != nullptr && dense->bias));
    }
    return true;
  }
  const auto* embedding = operation.as<Embedding>();
  if (embedding != nullptr || (operation.as<Gather>() != nullptr && !is_data(0))) {
    const Integers table = embedding != nullptr ? Integers{embedding->rows, embedding->width}
                                                : sizes_of(inference_.tensor(input(0))).value_or(Integers{});
    Node node = node_of_step(Node::Kind::kOther, "embedding");
    // Keras wraps negative indices around first, which does nothing to the others.
    const Node& source = canonical_.source_of(node.operands[0]);
    const auto stays = [&](double index) { return (*source.curve)(index) == index; };
    if (source.curve && source.outputs[0] == node.operands[0] && stays(0) && stays(1) && stays(1e6)) {
      set_aside(source.layer, "only wraps negative indices around");
      node.operands[0] = source.operands[0];
    }
    node.properties.push_back({"table", to_string(shape_from(table))});
    if (embedding == nullptr && table.size() == 1) node.properties.push_back(constant_property("entries", input(0)));
    add_for_step(std::move(node));
    return true;
  }
  if (!is_data(0)) return false;
  if (const auto* convolution = operation.as<Convolution>()) return lower_convolution(*convolution);
  if (const auto* shuffle = operation.as<BatchShuffle>()) return lower_batch_shuffle(*shuffle);
  if (const auto* pool = operation.as<Pool>()) return lower_pool(*pool);
  if (const auto* pattern = operation.as<Pattern>()) return pattern->attending && lower_attention(*pattern->attending);
  if (const auto* own = operation.as<OwnRule>()) {
    if (own->attending) return lower_attention(*own->attending);
    return own->normalizes_sum && (own->group == Family::kIndexing ? lower_normalized_embeddings(*own->normalizes_sum)
                                                                   : lower_normalized_sum(*own->normalizes_sum));
  }
  if (const auto* recurrent = operation.as<Recurrent>()) return lower_recurrent(*recurrent);
  if (const auto* normalize = operation.as<Normalize>())
    return data_count() == 1 && lower_normalize(*normalize, wire_of(input(0)));
  if (const auto* reduction = operation.as<Reduce>()) {
    const std::optional<Integers> axes = reduced_axes(*reduction, *step_);
    const bool over_time =
        reduction->family() == Family::kPooling && reduction->function == "mean" && axes == Integers{1};
    if (over_time && lower_masked_mean()) return true;
    if (axes) give(reduce(wire_of(input(0)), reduction->function, *axes));
    return axes.has_value();
  }
  if (const auto* along = operation.as<AlongAxis>()) return lower_along_axis(*along);
  return false;
}

}  // namespace shapescope::diff
