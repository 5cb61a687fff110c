#include "core/formats/coreml/network.h"

#include <set>

#include "core/formats/coreml/network_layer.h"
#include "core/formats/coreml/program_value.h"
#include "core/formats/coreml/rules.h"
#include "core/formats/coreml/settings.h"
#include "core/formats/coreml/weights.h"
#include "core/graph/control.h"
#include "core/ops/classify.h"
#include "core/support/limits.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/tensor/quantization.h"

namespace shapescope::coreml {
namespace {

enum NetworkTag : Message::Tag { kLayers = 1, kPreprocessing = 2, kArrayMapping = 5, kImageMapping = 6 };
enum LayerTag : Message::Tag {
  kLayerName = 1,
  kLayerInputs = 2,
  kLayerOutputs = 3,
  kOutputHints = 5,
  kFirstLayerKind = 100,
  kBranchLayer = 605,
  kLoopLayer = 615,
  kBreakLayer = 620,
  kContinueLayer = 625,
};
enum BranchTag : Message::Tag { kIfNetwork = 1, kElseNetwork = 2 };
enum LoopTag : Message::Tag { kMostSteps = 1, kConditionBlob = 2, kConditionNetwork = 3, kBodyNetwork = 4 };

// Visits a layer and all those inside it.
void visit_layers(Message layer, const std::function<void(Message layer)>& visit, int depth = 0) {
  if (depth > kMaxNesting) fail("branches and loops are nested past the limit of {}", kMaxNesting);
  visit(layer);
  const Message::Tag kind = layer.choice(kFirstLayerKind);
  if (kind != kBranchLayer && kind != kLoopLayer) return;
  const Message::Tag first = kind == kBranchLayer ? Message::Tag{kIfNetwork} : Message::Tag{kConditionNetwork};
  for (const Message::Tag network : {first, first + 1}) {
    for (const Message inner : layer.message(kind).message(network).messages(kLayers))
      visit_layers(inner, visit, depth + 1);
  }
}

class NetworkReader {
 public:
  NetworkReader(ModelDraft& model, Message network, const Interface& interface, Mapping mapping)
      : model_(model),
        builder_(model.builder),
        network_(network),
        interface_(interface),
        mapping_(mapping),
        sizes_are_fixed_(ranges::none_of(interface.inputs, &Feature::is_flexible)) {}

  void add_layers(Message network, Scope& scope) {
    for (const Message layer : network.messages(kLayers)) add_layer(layer, scope);
  }

  // Stored shapes are those at the default input size, and say nothing of a flexible model.
  void declare_outputs(const Scope& scope) {
    for (const Feature& output : interface_.outputs) {
      const ValueId value = scope.find(output.name);
      if (!sizes_are_fixed_ || value == kNoValue || output.rank() == 0 || builder_.value(value).producer == kNoLayer)
        continue;
      Declared declared = declared_output(output, mapping_);
      declared.type = ElementType::kFloat32;
      builder_.declare(value, std::move(declared));
    }
  }

 private:
  void add_layer(Message layer, Scope& scope) {
    const Message::Tag tag = layer.choice(kFirstLayerKind);
    const LayerRow* kind = find_layer_kind(tag);
    const LayerId id = model_.add_layer(layer.text(kLayerName),
                                        kind       ? kind->name
                                        : tag == 0 ? "unset"
                                                   : "unknown",
                                        scope.graph());
    std::optional<std::string_view> missing;
    for (const std::string_view name : layer.texts(kLayerInputs)) {
      builder_.layer(id).inputs.push_back(scope.find(name));
      if (scope.find(name) == kNoValue) missing = name;
    }
    add_outputs(id, layer.texts(kLayerOutputs), scope);
    declare_hints(id, layer.messages(kOutputHints));
    try {
      if (tag == 0) reject_layer("the layer has no kind set, so the file does not say what it does");
      if (missing) reject_layer(fmt::format("it reads the blob '{}', which no input or earlier layer makes", *missing));
      if (!kind) give_up_on_layer(fmt::format("layer kind {} is not known; it may be from a later Core ML", tag));
      NetworkLayer parameters(model_, id, *kind, layer.message(tag), mapping_);
      parameters.add_attributes();
      if (kind->translate) {
        if (builder_.layer(id).outputs.empty()) reject_layer("the layer has no output");
        kind->translate(parameters);
      } else if (tag == kBranchLayer) {
        add_branch(id, layer, scope);
      } else if (tag == kLoopLayer) {
        add_loop(id, layer, scope);
      } else {
        parameters.finish(LeaveLoopStep{});
      }
    } catch (Substitute& substitute) {
      LayerDraft(model_, id).substitute(std::move(substitute.operation));
    }
    if (kind && model_.asked.wanted()) state_settings(builder_.model(), model_.asked, id, *kind, layer.message(tag));
  }

  void add_outputs(LayerId id, const std::vector<std::string_view>& names, Scope& scope) {
    for (const std::string_view name : names) {
      const ValueId value = model_.add_value(name, scope.graph());
      builder_.value(value).type = ElementType::kFloat32;
      builder_.value(value).producer = id;
      builder_.layer(id).outputs.push_back(value);
      scope.bind(name, value);
    }
  }

  void declare_hints(LayerId id, const std::vector<Message>& hints) {
    if (!sizes_are_fixed_ || mapping_ == Mapping::kRank5 || hints.size() != builder_.layer(id).outputs.size()) return;
    for (size_t i = 0; i < hints.size(); ++i) {
      ShapeSpec shape = stated_shape(hints[i].integers(2));
      if (!shape.empty() && shape.size() <= kMaxRank)
        builder_.declare(builder_.layer(id).outputs[i], {ElementType::kFloat32, std::move(shape)});
    }
  }

  // Where in the file each blob is last read. Only networks with branches or loops ask.
  const std::unordered_map<std::string_view, const char*>& last_reads() {
    if (!last_reads_.empty()) return last_reads_;
    const auto note = [&](std::string_view name, const char* place) {
      last_reads_[name] = std::max(last_reads_[name], place, std::less());
    };
    const char* end = network_.bulk().data() + network_.bulk().size();
    for (const Feature& output : interface_.outputs) note(output.name, end);
    for (const Message outer : network_.messages(kLayers)) {
      visit_layers(outer, [&](Message layer) {
        for (const std::string_view name : layer.texts(kLayerInputs)) note(name, layer.bulk().data());
        if (layer.has(kLoopLayer)) note(layer.message(kLoopLayer).text(kConditionBlob), end);
      });
    }
    return last_reads_;
  }

  // The blobs that layers inside a branch or a loop overwrite, or make for later layers. They become its outputs.
  std::vector<std::string_view> escaping_blobs(Message control, const Scope& scope) {
    const char* end = control.bulk().data() + control.bulk().size();
    std::set<std::string_view> names;
    visit_layers(control, [&](Message layer) {
      for (const std::string_view name : layer.texts(kLayerOutputs)) {
        const auto read = last_reads().find(name);
        if (scope.find(name) != kNoValue || (read != last_reads().end() && read->second >= end)) names.insert(name);
      }
    });
    return {names.begin(), names.end()};
  }

  ValueId find_or_unknown(const Scope& scope, std::string_view name) {
    const ValueId value = scope.find(name);
    return value != kNoValue ? value : builder_.add_constant("", {.type = ElementType::kFloat32}, scope.graph());
  }

  void add_branch(LayerId id, Message layer, Scope& scope) {
    if (builder_.layer(id).inputs.size() != 1) reject_layer("a branch needs one input, its condition");
    const std::vector<std::string_view> results = escaping_blobs(layer, scope);
    const auto add_side = [&](Message::Tag network, const char* title) {
      Scope inner(scope, builder_.add_subgraph(id, title));
      add_layers(layer.message(kBranchLayer).message(network), inner);
      for (const std::string_view name : results) builder_.add_output(find_or_unknown(inner, name), inner.graph());
      return inner.graph();
    };
    const Branch branch{add_side(kIfNetwork, "ifBranch"), add_side(kElseNetwork, "elseBranch")};
    add_outputs(id, results, scope);
    builder_.add_step(id, branch);
  }

  // The condition network runs before the loop, and again after each step.
  ValueId add_condition(Message loop, Scope& scope) {
    // Each level of loops inside conditions doubles the layers.
    constexpr int kMaxConditionNesting = 4;
    if (++conditions_open_ > kMaxConditionNesting)
      fail("loops' conditions are nested past the limit of {}", kMaxConditionNesting);
    add_layers(loop.message(kConditionNetwork), scope);
    --conditions_open_;
    const ValueId condition = scope.find(loop.text(kConditionBlob));
    if (condition == kNoValue)
      reject_layer(fmt::format("no layer makes the loop's condition '{}'", loop.text(kConditionBlob)));
    return condition;
  }

  ValueId trip_count(LayerId id, Message loop, GraphId graph) {
    if (!builder_.layer(id).inputs.empty()) return builder_.layer(id).inputs.front();
    const int64_t most = loop.integer(kMostSteps);
    if (most <= 0 && !loop.message(kConditionNetwork).bulk().empty()) return kNoValue;
    return builder_.add_constant("", constant_tensor(ElementType::kInt64, {}, Scalars{Dim(most)}), graph);
  }

  void add_loop(LayerId id, Message layer, Scope& scope) {
    const Message loop = layer.message(kLoopLayer);
    const bool has_condition = !loop.message(kConditionNetwork).bulk().empty();
    bool may_break = false;
    visit_layers(layer,
                 [&](Message inner) { may_break = may_break || inner.has(kBreakLayer) || inner.has(kContinueLayer); });

    ValueIds operands{trip_count(id, loop, scope.graph()), has_condition ? add_condition(loop, scope) : kNoValue};
    const std::vector<std::string_view> carried = escaping_blobs(layer, scope);
    for (const std::string_view name : carried) operands.push_back(find_or_unknown(scope, name));

    Scope inner(scope, builder_.add_subgraph(id, "bodyNetwork"));
    const GraphId body = inner.graph();
    ValueIds inputs{builder_.add_value("", body), builder_.add_value("", body)};
    for (const std::string_view name : carried) inner.bind(name, inputs.emplace_back(model_.add_value(name, body)));
    builder_.graph(body).inputs = inputs;
    add_layers(loop.message(kBodyNetwork), inner);
    const ValueId goes_on = has_condition ? add_condition(loop, inner) : inputs[1];
    builder_.add_output(
        may_break ? builder_.add_constant("", {.type = ElementType::kBool, .shape = Shape{}}, body) : goes_on, body);
    for (const std::string_view name : carried) builder_.add_output(inner.find(name), body);

    add_outputs(id, carried, scope);
    builder_.layer(id).inputs = operands;
    builder_.add_step(id, Loop{body});
  }

  ModelDraft& model_;
  ModelBuilder& builder_;
  Message network_;
  const Interface& interface_;
  Mapping mapping_;
  bool sizes_are_fixed_;
  int conditions_open_ = 0;
  std::unordered_map<std::string_view, const char*> last_reads_;
};

// What Core ML does to an image's pixels before the first layer.
void describe_preprocessing(ModelBuilder& builder, Message preprocessing, const Feature& image, ValueId value) {
  const auto state = [&](std::string_view what, const std::string& text) {
    builder.add_fact(fmt::format("{} of {}", what, image.name), text);
    builder.value(value).note += fmt::format(", {} {}", what, text);
  };
  if (preprocessing.has(11)) state("mean image", "subtracted");
  const std::optional<Message> scaler = preprocessing.find(10);
  if (!scaler) return;
  const auto number = [&](Message::Tag tag) { return static_cast<float>(scaler->real(tag)); };
  state("scale", fmt::format("{:.6g}", number(10) == 0 ? 1 : number(10)));
  state("bias", image.colours == "grey"
                    ? fmt::format("{:.6g}", number(30))
                    : fmt::format("R {:.6g} G {:.6g} B {:.6g}", number(22), number(21), number(20)));
  if (!builder.value(value).declared) return;
  Declared declared = *builder.value(value).declared;
  declared.pixel_scaling = {number(10) == 0 ? 1 : number(10), number(30)};
  if (image.colours != "grey") declared.pixel_scaling = {declared.pixel_scaling[0], number(22), number(21), number(20)};
  builder.value(value).declared = std::make_shared<const Declared>(std::move(declared));
}

// What the first layer sees of an image, given its pixels. Nothing if those are the same.
std::optional<Quantization> pixel_mapping(Message preprocessing, const Feature& image) {
  const auto floats = [](const Integers& sizes, const std::vector<double>& numbers) {
    return Array::of_reals(ElementType::kFloat32, sizes, numbers);
  };
  if (const std::optional<Message> mean = preprocessing.find(11)) {
    std::vector<double> numbers;
    for (protobuf::FieldCursor field(mean->bytes()); field.next(1);) field.append_reals(numbers);
    return Quantization{.zero_points = floats({std::ssize(numbers)}, numbers)};
  }
  const Message scaler = preprocessing.message(10);
  const double scale = scaler.real(10) == 0 ? 1 : scaler.real(10);
  std::vector<double> biases{scaler.real(22), scaler.real(21), scaler.real(20)};
  if (image.colours == "BGR") std::swap(biases[0], biases[2]);
  if (image.colours == "grey") biases = {scaler.real(30)};
  if (scale == 1 && ranges::count(biases, 0) == std::ssize(biases)) return std::nullopt;
  return Quantization{.scales = floats({}, {scale}), .offsets = floats({std::ssize(biases)}, biases), .axis = -3};
}

// It becomes the meaning of the input's numbers. Returns false where that cannot be: if the image is not this
// network's alone, or a mean image does not fit it.
bool state_pixel_mapping(ModelBuilder& builder, Quantization mapping, ValueId image) {
  Value& value = builder.value(image);
  if (!builder.model().layers.empty() || value.quantization || !value.declared) return false;
  if (mapping.zero_points) {
    const Integers sizes = sizes_of(*value.declared);
    if (!fills_bytes({.type = ElementType::kUint8, .sizes = sizes}, mapping.zero_points.count()) ||
        ranges::count(sizes, -1) > 0)
      return false;
    mapping.zero_points = mapping.zero_points.reshaped(sizes);
  }
  value.type = ElementType::kFloat32;
  builder.quantize(image, std::move(mapping));
  return true;
}

void add_classifier_outputs(ModelDraft& model, Message network, const Interface& interface, Scope& scope,
                            Mapping mapping) {
  const std::vector<Message> layers = network.messages(kLayers);
  std::string_view scores = network.text(200);
  if (scores.empty()) scores = layers.back().text(kLayerOutputs);
  const ValueId blob = scope.find(scores);
  if (blob == kNoValue) fail("the classifier takes its scores from the blob '{}', which no layer makes", scores);
  const bool numbered = network.has(101);
  const auto labels =
      static_cast<int64_t>(numbered ? network.message(101).integers(1).size() : network.message(100).texts(1).size());

  const LayerId id = model.add_layer(interface.label_output, "classify", kMainGraph);
  model.builder.layer(id).inputs = {blob};
  model.builder.layer(id).attributes = {{"labels", std::to_string(labels)}};
  // A dictionary that shares its name with a blob is shown as that blob.
  for (const std::string_view name : {interface.label_output, interface.scores_output}) {
    const bool is_new = !name.empty() && scope.find(name) == kNoValue;
    const ValueId value = is_new ? model.add_value(name, kMainGraph) : kNoValue;
    if (is_new) scope.bind(name, value);
    model.builder.layer(id).outputs.push_back(value);
  }
  if (model.builder.layer(id).outputs.back() == kNoValue) model.builder.layer(id).outputs.pop_back();
  model.builder.add_step(id, Classify{labels, numbered ? ElementType::kInt64 : ElementType::kString,
                                      mapping == Mapping::kRank5 ? 2U : 0U, network.message(101).integers(1)});
}

}  // namespace

Mapping mapping_of(Message network, const Feature& input) {
  return network.integer(input.is_image() ? kImageMapping : kArrayMapping) == 0 ? Mapping::kRank5 : Mapping::kExact;
}

Mapping add_network(ModelDraft& model, Message network, const Interface& interface, Scope& scope) {
  if (!network.has(kLayers)) fail("the neural network has no layers");
  // Layers of any rank may follow an image of rank 5, but only if arrays are mapped exactly.
  const bool rank5 = network.integer(kArrayMapping) == 0 && network.integer(kImageMapping) == 0;
  const Mapping mapping = rank5 ? Mapping::kRank5 : Mapping::kExact;
  for (const Message preprocessing : network.messages(kPreprocessing)) {
    const std::string_view name = preprocessing.text(1);
    const auto image = ranges::find_if(interface.inputs, [&](const Feature& input) {
      return input.is_image() && (name.empty() || input.name == name);
    });
    if (image == interface.inputs.end()) continue;
    describe_preprocessing(model.builder, preprocessing, *image, scope.find(image->name));
    const std::optional<Quantization> pixels = pixel_mapping(preprocessing, *image);
    if (pixels && !state_pixel_mapping(model.builder, *pixels, scope.find(image->name))) model.shape_only = true;
  }
  NetworkReader reader(model, network, interface, mapping);
  reader.add_layers(network, scope);
  reader.declare_outputs(scope);
  if (network.has(100) || network.has(101)) add_classifier_outputs(model, network, interface, scope, mapping);
  return mapping;
}

}  // namespace shapescope::coreml
