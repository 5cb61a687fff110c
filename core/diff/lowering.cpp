#include "core/diff/lowering.h"

#include <array>
#include <map>
#include <utility>

#include "core/graph/control.h"
#include "core/ops/classify.h"
#include "core/ops/elements.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/own_rule.h"
#include "core/ops/pattern.h"
#include "core/ops/slice.h"
#include "core/ops/source.h"
#include "core/support/text.h"

namespace shapescope::diff {
namespace {

Integers axes_listed_in(std::string_view parameter, size_t rank) {
  Integers axes;
  for (const std::string_view item : split(parameter, ',')) {
    const std::optional<int64_t> axis = parse_integer(item);
    if (axis && *axis >= -static_cast<int64_t>(rank) && *axis < static_cast<int64_t>(rank))
      axes.push_back(counted_from_front(*axis, rank));
  }
  return axes;
}

}  // namespace

CanonicalGraph canonical_graph_of(const Inference& inference, bool opens_bodies, const std::stop_token& stop,
                                  bool rewrites) {
  return Lowering(inference, opens_bodies, rewrites, stop).run();
}

Lowering::Lowering(const Inference& inference, bool opens_bodies, bool rewrites, std::stop_token stop)
    : inference_(inference),
      model_(*inference.model),
      opens_bodies_(opens_bodies),
      rewrites_(rewrites),
      stop_(std::move(stop)),
      canonical_{.model = &model_},
      wires_(model_.values.size(), kNoWire),
      made_(model_.values.size()),
      opened_(model_.graphs.size()),
      stated_(model_.layers.size()) {
  canonical_.asides.resize(model_.layers.size());
}

CanonicalGraph Lowering::run() {
  for (const ValueId value : model_.main().inputs) lower_input(value);
  lower_graph(kMainGraph, kNoLayer);
  for (size_t place = 0; place < model_.main().outputs.size(); ++place) lower_output(place);
  finish();
  return std::move(canonical_);
}

void Lowering::lower_input(ValueId value) {
  WireId& wire = wires_[value] =
      add({.kind = Node::Kind::kInput, .function = "input", .value = value, .place = canonical_.nodes.size()},
          sizes_of(inference_.tensor(value)));
  const auto& declared = model_.values[value].declared;
  if (!rewrites_ || !declared || declared->pixel_scaling.size() < 2) return;
  const std::vector<LayerId>& layers = model_.main().layers;
  const auto reader =
      std::ranges::find_if(layers, [&](LayerId id) { return std::ranges::count(model_.layers[id].inputs, value) > 0; });
  if (reader == layers.end()) return;
  const std::span shifts = std::span(declared->pixel_scaling).subspan(1);
  const bool one_shift = std::ranges::count(shifts, shifts[0]) == std::ssize(shifts);
  layer_ = *reader;
  wire = apply(wire, {declared->pixel_scaling[0], one_shift ? shifts[0] : 0});
  if (!one_shift) wire = weigh(wire, {}, false);
  canonical_.rewritten = true;
}

void Lowering::lower_output(size_t place) {
  NodeId& id = canonical_.outputs.emplace_back(kNoNode);
  const ValueId value = model_.main().outputs[place];
  if (value == kNoValue) return;
  const Step* maker = made_[value].step;
  if (wires_[value] == kNoWire && maker != nullptr && maker->operation.as<Classify>() != nullptr) return;
  Node node{.kind = Node::Kind::kOutput,
            .function = "output",
            .layer = model_.values[value].producer,
            .value = value,
            .place = place,
            .type = inference_.tensor(value).type};
  if (wires_[value] != kNoWire) {
    node.operands = {wires_[value]};
  } else {
    const Tensor& tensor = inference_.tensor(value);
    node.properties = {{"output shape", shape_text(tensor)}, constant_property("constant output", value)};
  }
  id = canonical_.add_node(std::move(node), {});
}

void Lowering::lower_graph(GraphId graph, LayerId owner) {
  opened_[graph] = true;
  for (const LayerId layer : model_.graphs[graph].layers) {
    if (stop_.stop_requested()) throw Cancelled();
    if (inference_.layers[layer].state == LayerState::kNotRun) continue;
    stated_[layer] = {.layer = layer, .shown = owner == kNoLayer ? layer : owner};
    for (size_t index = 0; index < model_.layers[layer].steps.size(); ++index)
      lower_step(layer, index, stated_[layer].shown);
    lower_unread_inputs(layer);
    lowered_.push_back(layer);
    pass_implied_mask_on(model_.layers[layer]);
  }
}

void Lowering::lower_step(LayerId layer, size_t index, LayerId shown) {
  step_ = &model_.layers[layer].steps[index];
  step_layer_ = layer;
  layer_ = shown;
  for (const ValueId value : step_->outputs) {
    if (value != kNoValue) made_[value] = {step_, layer, index, ++step_count_};
  }
  const Family family = step_->operation.family();

  if (family != Family::kControl && makes_only_constants()) return state_recipe(index);
  // A step without outputs only checks its operands.
  if (step_->outputs.empty() && family != Family::kControl && inference_.layers[layer].state != LayerState::kFailed)
    return;
  if (!canonical_.asides[layer_]) canonical_.asides[layer_] = "";
  stated_[layer].carries_data = true;

  const Operation operation = inference_.operation_of(layer, index);
  if (family == Family::kControl) return lower_control(operation);
  if (operation.as<Classify>() != nullptr && step_->outputs.size() == 2 && step_->outputs[1] != kNoValue) {
    set_aside(layer_, "only puts labels on the scores");
    wires_[step_->outputs[1]] = wire_of(input(0));
    return;
  }
  const bool gives_only_states =
      operation.as<Recurrent>() != nullptr && step_->outputs.size() > 1 && step_->outputs[0] == kNoValue;
  const bool sized = (output_sizes() || gives_only_states) && std::ranges::all_of(step_->inputs, [&](ValueId value) {
                       return wire_of(value) == kNoWire || sizes_on(wires_[value]);
                     });
  if (is_data(0) && !step_->outputs.empty() && step_->outputs[0] != kNoValue && !drops_values(operation) &&
      (passes_values(operation, inference_.tensor(input(0)), inference_.tensor(step_->outputs[0])) ||
       casts_whole_numbers(operation))) {
    set_aside(layer_, family == Family::kQuantization ? "only rounds the values" : "leaves the values as they are");
    state_rounding(operation);
    const auto* map = operation.as<Map>();
    if (map != nullptr && map->function == "identity" && model_.layers[layer].steps.size() == 1) {
      canonical_.nodes[canonical_.wires[wire_of(input(0))].node].passed_on_by = layer_;
    }
    return family == Family::kQuantization ? lower_quantize() : give(wire_of(input(0)));
  }
  if (inference_.layers[layer].state == LayerState::kFailed || !sized || !lower_known(operation))
    lower_other(operation, sized);
}

bool Lowering::makes_only_constants() const {
  if (data_count() == 0) return true;
  if (!step_->outputs.empty() && step_->outputs[0] != kNoValue && is_folded(inference_.tensor(step_->outputs[0])))
    return true;
  if (step_->operation.family() != Family::kConstant) return false;
  const auto* fill = step_->operation.as<Fill>();
  return fill != nullptr ? !reads_data(fill->shape) && !reads_data(fill->value)
                         : step_->operation.as<Arange>() == nullptr;
}

// A dropout whose third operand may say that it is training.
bool Lowering::drops_values(const Operation& operation) const {
  const auto* map = operation.as<Map>();
  if (map == nullptr || map->function != "dropout" || input(2) == kNoValue) return false;
  const Tensor& training = inference_.tensor(input(2));
  return training.type == ElementType::kBool && integers(Argument::operand(2)) != Integers{0};
}

bool Lowering::casts_whole_numbers(const Operation& operation) const {
  const Node& source = canonical_.source_of(wire_of(input(0)));
  const ElementType to = inference_.tensor(step_->outputs[0]).type;
  return operation.as<Cast>() != nullptr && is_integer(to) && source.curve && source.outputs[0] == wire_of(input(0)) &&
         is_one_of(source.curve->name, {"floor", "ceil"});
}

// Converters compute once what a model computes twice.
bool Lowering::lower_known(const Operation& operation) {
  const auto lower = [&] {
    if (const auto* map = operation.as<Map>()) return lower_map(*map);
    if (const auto* elementwise = operation.as<Elementwise>()) return lower_elementwise(*elementwise);
    return lower_arrangement(operation) || lower_layer(operation);
  };
  const std::string key = key_of_step(operation);
  if (const auto earlier = earlier_steps_.find(key); earlier != earlier_steps_.end()) {
    set_aside(layer_, "computes again what an earlier layer gives");
    give(earlier->second);
    return true;
  }
  if (!lower()) return false;
  if (rewrites_) roll_recurrence();
  if (!key.empty() && wire_of(step_->outputs[0]) != kNoWire) earlier_steps_.emplace(key, wires_[step_->outputs[0]]);
  return true;
}

std::string Lowering::key_of_step(const Operation& operation) {
  const auto* map = operation.as<Map>();
  const Family family = operation.family();
  const bool weightless = map != nullptr ? named_curve(map->function, 1, 1).has_value()
                                         : family == Family::kPooling || family == Family::kResize ||
                                               family == Family::kReshaping || family == Family::kArithmetic;
  if (!weightless || step_->outputs.size() != 1 || has_settings_beyond_steps()) return "";
  std::string key = fmt::format("{} {}", operation.kind().name, to_string(*output_sizes()));
  for (const ValueId value : step_->inputs) {
    if (value == kNoValue) continue;
    const Tensor& tensor = inference_.tensor(value);
    key += wires_[value] != kNoWire                           ? fmt::format(" w{}", wires_[value])
           : tensor.elements && tensor.elements->size() <= 16 ? " " + setting_text(*tensor.elements)
                                                              : fmt::format(" v{}", value);
  }
  for (const Parameter& parameter : operation.parameters(inference_.operands_of(*step_))) key += ";" + parameter.value;
  for (const LayerSetting& setting : settings_of(model_, step_layer_)) key += ";" + setting.name + "=" + setting.value;
  return key;
}

// A function's body, or the branch that is certain to be taken.
std::optional<GraphId> Lowering::graph_in_place_of(const Operation& operation) const {
  if (const auto* call = operation.as<Call>()) return call->body;
  const auto* branch = operation.as<Branch>();
  const std::optional<Integers> condition = branch != nullptr ? integers(Argument::operand(0)) : std::nullopt;
  if (!condition || condition->size() != 1) return std::nullopt;
  return condition->front() != 0 ? branch->then_graph : branch->else_graph;
}

// Other bodies lie between a node that starts them and one that ends them.
void Lowering::lower_control(const Operation& operation) {
  const Step& step = *step_;
  const LayerId layer = step_layer_;
  const LayerId shown = layer_;
  const auto open = [&](GraphId graph) {
    lower_graph(graph, shown);
    std::tie(step_, step_layer_, layer_) = std::tuple(&step, layer, shown);
  };
  if (const std::optional<GraphId> graph = graph_in_place_of(operation); graph && !opened_[*graph]) {
    const Graph& body = model_.graphs[*graph];
    const size_t first = operation.as<Branch>() != nullptr ? 1 : 0;
    for (size_t i = 0; i < body.inputs.size(); ++i) {
      if (body.inputs[i] != kNoValue) wires_[body.inputs[i]] = wire_of(input(first + i));
    }
    open(*graph);
    for (size_t i = 0; i < body.outputs.size(); ++i) give(wire_of(body.outputs[i]), i);
    return;
  }
  if (const auto* loop = operation.as<While>();
      loop != nullptr && !opens_bodies_ && lower_recurrent_loop(model_.graphs[loop->body]))
    return;
  Node end{.kind = opens_bodies_ ? Node::Kind::kOther : Node::Kind::kUnknown,
           .function = lower_case(operation.kind().name),
           .layer = shown};
  for (const ValueId value : opens_bodies_ ? step.inputs : model_.values_read_by(layer)) {
    if (wire_of(value) != kNoWire) end.operands.push_back(wires_[value]);
  }
  end.opaque = !opens_bodies_;
  const Node start = end;
  if (opens_bodies_) end.signature = model_.format;
  state_constants(0, LayerSetting::Role::kCarried);
  const bool was_in_body = std::exchange(in_open_body_, true);
  for (const GraphId graph : model_.layers[layer].subgraphs) {
    if (!opens_bodies_ || opened_[graph]) continue;
    for (const ValueId value : model_.graphs[graph].inputs) {
      if (start.operands.empty() || inference_.tensor(value).elements) continue;
      Node entry = start;
      entry.function += fmt::format(
          " input {}", std::ranges::find(model_.graphs[graph].inputs, value) - model_.graphs[graph].inputs.begin());
      entry.operands.resize(1);
      wires_[value] = add(std::move(entry), sizes_of(inference_.tensor(value)));
    }
    open(graph);
    state_constant_results(graph);
    for (const ValueId value : model_.graphs[graph].outputs) {
      if (wire_of(value) != kNoWire) end.operands.push_back(wires_[value]);
    }
  }
  in_open_body_ = was_in_body;
  if (!end.operands.empty()) add_for_step(std::move(end));
}

void Lowering::lower_other(const Operation& operation, bool sized) {
  const auto* pattern = operation.as<Pattern>();
  const bool unknown = operation.as<Unknown>() != nullptr || operation.as<Invalid>() != nullptr;
  Node node = node_of_step(unknown ? Node::Kind::kUnknown : Node::Kind::kOther,
                           unknown              ? model_.layers[step_layer_].op
                           : pattern != nullptr ? pattern->function
                                                : lower_case(operation.kind().name));
  const Family family = operation.family();
  node.opaque = unknown || (sized && family != Family::kReshaping && family != Family::kIndexing &&
                            family != Family::kActivation && family != Family::kArithmetic);
  const auto* slice = operation.as<Slice>();
  const bool has_fixed_size = slice != nullptr && sized && constant_sizes(*inference_.tensor(step_->outputs[0]).shape);
  for (const Parameter& parameter : operation.parameters(inference_.operands_of(*step_))) {
    // The size of a slice tells where it ends, which has many spellings.
    if (parameter.name == "ends" && has_fixed_size && !reads_data(slice->ends)) continue;
    // Where sizes are known, axes are compared by what lies on them, not by their numbers.
    if (parameter.name == "function") {
      node.function = parameter.value;
    } else if (!sized || (parameter.name != "axis" && parameter.name != "axes" && parameter.name != "signature")) {
      node.properties.push_back({parameter.name, parameter.value});
    } else if (is_data(0) && operation.as<OneHot>() == nullptr) {
      node.along.push_back({0, axes_listed_in(parameter.value, input_sizes().size()), family != Family::kReduction});
    }
  }
  const auto* map = operation.as<Map>();
  // A Map lists only the numbers that are not 0.
  for (Property& property : node.properties) property.kind = map != nullptr ? Property::Kind::kOperand : property.kind;
  add_operand_properties(operation, node);
  if (pattern != nullptr || operation.as<OwnRule>() != nullptr) stated_[step_layer_].is_shape_only = true;
  const bool hides_axes = family != Family::kQuantization && family != Family::kArithmetic;
  if (pattern != nullptr && hides_axes) node.signature = pattern->signature;
  if (sized && map != nullptr && map->function == "not") node.on_truths = std::logical_not();
  if (sized && operation.as<Cast>() != nullptr && is_data(0) && data_count() == 1 &&
      inference_.tensor(step_->outputs[0]).type == ElementType::kBool)
    node.on_truths = [](double x) { return x != 0; };
  if (inference_.layers[step_layer_].state == LayerState::kFailed) {
    const auto failure = std::ranges::find_if(inference_.diagnostics, [&](const Diagnostic& said) {
      return said.layer == layer_ && said.severity == Severity::kError;
    });
    node.error = failure == inference_.diagnostics.end() ? "its shapes do not fit" : failure->message;
  }
  add_for_step(std::move(node));
}

std::vector<int> Lowering::find_live_nodes() {
  canonical_.live.clear();
  std::vector<int> uses(canonical_.wires.size());
  std::vector<bool> live(canonical_.nodes.size());
  const bool has_outputs = !canonical_.nodes.empty() && canonical_.nodes.back().kind == Node::Kind::kOutput;
  for (auto id = static_cast<NodeId>(live.size()) - 1; id >= 0; --id) {
    const Node& node = canonical_.nodes[id];
    // A node without outputs is a result, or changes a state.
    if (!live[id] && !node.outputs.empty() && node.kind != Node::Kind::kInput && has_outputs) continue;
    canonical_.live.push_back(id);
    for (WireId wire : node.operands) {
      live[canonical_.wires[wire].node] = true;
      while (wire != kNoWire && uses[wire]++ == 0) wire = canonical_.wires[wire].parent;
    }
  }
  std::ranges::reverse(canonical_.live);
  return uses;
}

void Lowering::finish() {
  std::vector<int> uses = find_live_nodes();
  if (rewrites_ && merge_chained_sums(uses)) uses = find_live_nodes();
  canonical_.readers.resize(canonical_.wires.size());
  for (const NodeId id : canonical_.live) {
    for (const WireId wire : canonical_.nodes[id].operands) {
      std::vector<NodeId>& readers = canonical_.readers[canonical_.wires[wire].origin];
      if (readers.empty() || readers.back() != id) readers.push_back(id);
    }
  }
  move_scalings_into_curves(uses);
  attach_settings();
  note_stored_types();
}

int64_t Lowering::data_count() const {
  return std::ranges::count_if(step_->inputs, [&](ValueId value) { return wire_of(value) != kNoWire; });
}

Sizes Lowering::output_sizes(size_t index) const {
  if (index >= step_->outputs.size() || step_->outputs[index] == kNoValue) return std::nullopt;
  return sizes_of(inference_.tensor(step_->outputs[index]));
}

std::vector<Link> Lowering::links_into(size_t output) const {
  std::vector<Link> links;
  for (const Link& link : inference_.links_of(step_layer_)) {
    if (link.to.value == step_->outputs[output]) links.push_back(link);
  }
  return links;
}

std::optional<Integers> Lowering::integers(const Argument& argument) const {
  return whole_numbers(argument.read(inference_.operands_of(*step_)));
}

std::optional<double> Lowering::number(ValueId value) {
  if (value == kNoValue || wires_[value] != kNoWire) return std::nullopt;
  const auto stored = [&](ValueId id) -> std::optional<double> {
    const Tensor& tensor = inference_.tensor(id);
    if (!tensor.elements || tensor.elements->size() != 1) return std::nullopt;
    canonical_.coarse = canonical_.coarse || bits_of(tensor.type) <= 16;
    return tensor.elements->front().number();
  };
  const Step* maker = made_[value].step;
  if (maker == nullptr || maker->operation.family() != Family::kQuantization) return stored(value);
  // The stored number, a scale and a zero point.
  std::array<double, 3> parts = {0, 1, 0};
  for (size_t i = 0; i < std::min(maker->inputs.size(), parts.size()); ++i) {
    const std::optional<double> part = maker->inputs[i] == kNoValue ? parts[i] : stored(maker->inputs[i]);
    if (!part) return std::nullopt;
    parts[i] = *part;
  }
  return (parts[0] - parts[2]) * parts[1];
}

std::optional<double> Lowering::filling(ValueId value) {
  const auto& elements = inference_.tensor(value).elements;
  if (!elements || elements->size() < 2 || wires_[value] != kNoWire) return number(value);
  const std::optional<double> first = elements->front().number();
  return std::ranges::all_of(*elements, [&](const Scalar& each) { return each.number() == first; }) ? first
                                                                                                    : std::nullopt;
}

ValueId Lowering::stored_source(ValueId value) const {
  constexpr int kFarthest = 8;
  for (int seen = 0; seen < kFarthest && value != kNoValue; ++seen) {
    const Step* maker = made_[value].step;
    if (maker == nullptr || maker->inputs.empty() || maker->outputs.size() > 1) break;
    value = maker->inputs[0];
  }
  return value;
}

Node Lowering::node_of_step(Node::Kind kind, std::string function) const {
  Node node{.kind = kind, .function = std::move(function), .layer = layer_};
  std::multimap<ValueId, size_t> operands;
  for (const ValueId value : step_->inputs) {
    if (wire_of(value) == kNoWire) continue;
    operands.emplace(value, node.operands.size());
    node.operands.push_back(wires_[value]);
  }
  std::vector<std::vector<bool>> kept;
  kept.reserve(node.operands.size());
  for (const WireId wire : node.operands) kept.emplace_back(sizes_on(wire) ? sizes_on(wire)->size() : 0);
  for (size_t output = 0; output < step_->outputs.size(); ++output) {
    const Sizes sizes = output_sizes(output);
    if (!sizes) continue;
    for (const Link& link : links_into(output)) {
      auto [operand, end] = operands.equal_range(link.from.value);
      if (link.kind != LinkKind::kKept || operand == end) continue;
      if (link.from.axis >= std::ssize(kept[operand->second]) || link.to.axis >= std::ssize(*sizes)) continue;
      // An axis of a tensor that is read twice is linked twice.
      if (kept[operand->second][link.from.axis] && std::next(operand) != end) ++operand;
      if ((*sizes_on(node.operands[operand->second]))[link.from.axis] != (*sizes)[link.to.axis]) continue;
      node.kept.push_back({output, link.to.axis, operand->second, link.from.axis});
      kept[operand->second][link.from.axis] = true;
    }
  }
  for (size_t operand = 0; operand < kept.size(); ++operand) {
    Along& along = node.along.emplace_back(Along{operand});
    for (const int64_t axis : all_axes(kept[operand].size())) {
      if (!kept[operand][axis]) along.axes.push_back(axis);
    }
  }
  return node;
}

WireId Lowering::add(Node node, const Sizes& sizes) {
  return canonical_.nodes[canonical_.add_node(std::move(node), {sizes})].outputs[0];
}

void Lowering::add_for_step(Node node) {
  std::vector<Sizes> sizes;
  sizes.reserve(step_->outputs.size());
  for (size_t i = 0; i < step_->outputs.size(); ++i) sizes.push_back(output_sizes(i));
  const NodeId id = canonical_.add_node(std::move(node), sizes);
  for (size_t i = 0; i < sizes.size(); ++i) give(canonical_.nodes[id].outputs[i], i);
}

void Lowering::give(WireId wire, size_t output) {
  if (output >= step_->outputs.size() || step_->outputs[output] == kNoValue) return;
  // A stored shape may tell more than the wire knew.
  wires_[step_->outputs[output]] = wire == kNoWire ? kNoWire : regroup(wire, output_sizes(output));
  canonical_.coarse = canonical_.coarse || inference_.tensor(step_->outputs[output]).type == ElementType::kFloat16;
}

void Lowering::set_aside(LayerId layer, std::string reason) {
  if (layer != kNoLayer) canonical_.asides[layer] = std::move(reason);
}

}  // namespace shapescope::diff
