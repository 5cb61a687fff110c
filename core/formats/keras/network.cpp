#include "core/formats/keras/network.h"

#include <unordered_set>

#include "core/formats/keras/inputs.h"
#include "core/formats/keras/translate.h"
#include "core/formats/keras/wiring.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

constexpr size_t kMostAttributes = 100;

// model.get_config() is a configuration with no entry around it.
Json config_of(Json entry) { return entry.has("config") ? entry["config"] : entry; }

// Before Keras 2.2.3 a Sequential's configuration was just the list.
Json layer_list(Json entry) { return config_of(entry).is_list() ? config_of(entry) : config_of(entry)["layers"]; }

bool is_input(Json entry) { return entry["class_name"].text() == "InputLayer"; }
bool is_functional(Json entry) { return layer_list(entry).is_list() && config_of(entry).has("output_layers"); }

bool is_model(Json entry) {
  const std::string_view name = entry["class_name"].text();
  return is_functional(entry) || (layer_list(entry).is_list() && (name == "Sequential" || name == "Pipeline" ||
                                                                  name.empty() || is_input(layer_list(entry).at(0))));
}

void list_attributes(std::vector<Attribute>& attributes, Json map, std::string_view prefix = "") {
  for (const std::string_view key : map.keys()) {
    const Json value = map[key];
    if (attributes.size() >= kMostAttributes) return;
    if (value.is_null() || key == "name" || key.ends_with("layers") || !tensors_in(value).empty()) continue;
    attributes.push_back({fmt::format("{}{}", prefix, key), value.summary()});
    if (key == "layer" || key == "cell") list_attributes(attributes, value["config"], attributes.back().name + ".");
  }
}

class NetworkReader {
 public:
  explicit NetworkReader(Draft& draft) : draft_(draft) {}

  void read(Json model) {
    for (const ValueId output : expand(model, {}, std::nullopt)) draft_.builder().add_output(output);
  }

 private:
  struct Scope {
    std::string prefix;
    int depth = 0;
  };

  // The outermost model is given no inputs, and adds its own.
  ValueIds expand(Json model, const Scope& scope, const std::optional<ValueIds>& inputs) {
    if (scope.depth > kMaxNesting) fail("its models are nested more than {} deep", kMaxNesting);
    return is_functional(model) ? expand_functional(model, scope, inputs) : expand_sequential(model, scope, inputs);
  }

  ValueIds expand_sequential(Json model, const Scope& scope, const std::optional<ValueIds>& inputs) {
    const std::vector<Json> entries = layer_list(model).items();
    if (!inputs && entries.empty()) fail("this Keras model has no layers");
    ValueIds values = inputs                 ? *inputs
                      : is_input(entries[0]) ? add_inputs(draft_, {entries[0]})
                                             : ValueIds{add_sequential_input(draft_, model, entries[0])};
    for (const Json entry : entries) {
      if (is_input(entry)) continue;
      values = add_call(Call(draft_, Node{.entry = entry}, std::move(values), {}), scope);
    }
    return values;
  }

  ValueIds expand_functional(Json model, const Scope& scope, const std::optional<ValueIds>& given) {
    const Wiring wiring(config_of(model));
    std::vector<Json> input_entries;
    for (const Wiring::Source source : wiring.inputs()) input_entries.push_back(wiring.nodes()[source.node].entry);
    const ValueIds inputs = given ? *given : add_inputs(draft_, input_entries);
    if (inputs.size() != input_entries.size()) {
      fail("the model '{}' takes {} but is given {}", printable(name_of_entry(model)),
           counted(std::ssize(input_entries), "input"), inputs.size());
    }

    std::vector<ValueIds> made(wiring.nodes().size());
    for (size_t i = 0; i < inputs.size(); ++i) made[wiring.inputs()[i].node] = {inputs[i]};
    const auto value_at = [&](Wiring::Source source) {
      if (source.output >= made[source.node].size()) {
        fail("it uses output {} of '{}', which has {}", source.output,
             printable(name_of_entry(wiring.nodes()[source.node].entry)), made[source.node].size());
      }
      return made[source.node][source.output];
    };
    const Call::Resolver resolve = [&](Json tensor) {
      const ValueId value = value_at(wiring.source_of(tensor));
      draft_.fill_in(value, tensor["config"]["shape"], element_type_of(tensor["config"]["dtype"]));
      return value;
    };

    for (const size_t index : wiring.order()) {
      const Node& node = wiring.nodes()[index];
      if (is_input(node.entry) || !made[index].empty()) continue;
      ValueIds values;
      for (const Json tensor : node.positional_tensors) values.push_back(resolve(tensor));
      made[index] = add_call(Call(draft_, node, std::move(values), resolve), scope);
    }
    ValueIds outputs;
    for (const Wiring::Source source : wiring.outputs()) outputs.push_back(value_at(source));
    return outputs;
  }

  // A shared layer's later calls are NAME#2, NAME#3...
  std::string claim_name(const Scope& scope, Json entry) {
    const std::string name = scope.prefix + std::string(name_of_entry(entry));
    if (name.size() > kLongestName) fail("a layer's name is longer than {} bytes", kLongestName);
    const int count = ++calls_by_name_[name];
    return count == 1 ? name : fmt::format("{}#{}", name, count);
  }

  // Whether an earlier call used the same weights.
  bool note_use(Json entry) {
    if (!used_entries_.insert(entry.identity()).second) {
      repeated_ += config_of(entry).weight();
      if (repeated_ > kMostRepeatedValues) {
        fail("its shared layers expand to more than {} values of configuration", kMostRepeatedValues);
      }
      return true;
    }
    const std::optional<int64_t> object = entry["shared_object_id"].integer();
    return object && !used_objects_.insert(*object).second;
  }

  ValueIds add_call(Call call, const Scope& scope) {
    const Json entry = call.node().entry;
    if (!entry["class_name"].is_text()) fail("a layer has no class_name: {}", printable(entry.summary()));
    const std::string name = claim_name(scope, entry);
    const bool shares_weights = note_use(entry);
    if (!shares_weights && call.inputs().size() == 1) {
      draft_.fill_in(call.inputs()[0], entry["build_config"]["input_shape"], ElementType::kUnknown);
    }

    ValueIds read = call.all_tensors();
    ValueIds outputs;
    const Json wrapped = entry["config"]["layer"];
    if (is_model(entry)) {
      read = outputs = expand(entry, {name + "/", scope.depth + 1}, call.model_inputs());
      draft_.begin_layer(name);
    } else if (call.class_name() == "TimeDistributed" && is_model(wrapped) && !read.empty()) {
      const ValueId sequence = read[0];
      read = outputs = expand_over_time(wrapped, {name + "/", scope.depth + 1}, call.inputs());
      read.push_back(sequence);
      draft_.begin_layer(name);
      for (ValueId& output : outputs) output = unfold_time(call, output, sequence);
    } else {
      draft_.begin_layer(name);
      outputs = translate(call);
    }
    Layer& layer = draft_.builder().layer(draft_.end_layer(op_of(call), std::move(read), outputs));
    layer.shares_weights = shares_weights;
    if (draft_.keeps_attributes()) describe(call.node(), layer.attributes);
    return outputs;
  }

  ValueIds expand_over_time(Json model, const Scope& scope, const ValueIds& sequences) {
    const Node node{.entry = model};
    Call fold(draft_, node, sequences, {});
    draft_.begin_layer(scope.prefix + "steps");
    ValueIds steps;
    for (const ValueId sequence : sequences) steps.push_back(fold_time(fold, sequence));
    draft_.end_layer("TimeDistributed", sequences, steps);
    return add_call(Call(draft_, node, std::move(steps), {}), scope);
  }

  static void describe(const Node& node, std::vector<Attribute>& attributes) {
    list_attributes(attributes, node.entry["config"]);
    list_attributes(attributes, node.keywords);
    for (size_t i = 0; i < std::min(node.arguments.size(), kMostAttributes); ++i) {
      const Json argument = node.arguments[i];
      if (tensors_in(argument).empty()) attributes.push_back({fmt::format("argument {}", i + 1), argument.summary()});
    }
  }

  Draft& draft_;
  std::unordered_map<std::string, int> calls_by_name_;
  std::unordered_set<const void*> used_entries_;
  std::unordered_set<int64_t> used_objects_;
  size_t repeated_ = 0;
};

}  // namespace

void read_network(Draft& draft, Json model) {
  const std::string class_name = printable(model["class_name"].text().substr(0, kLongestName));
  if (!is_model(model)) {
    if (class_name.empty()) fail("this JSON describes no Keras model");
    if (class_name == "FeatureSpace") {
      fail("it holds a FeatureSpace and no model. Save keras.Model(space.get_inputs(), space.get_encoded_features())");
    }
    fail(
        "it holds a {} and no list of layers. A subclassed model is wired in Python code, which is never run: "
        "save keras.Model(inputs, model.call(inputs)) instead",
        class_name);
  }
  if (!class_name.empty()) draft.builder().add_fact("Class", class_name);
  if (const Json name = config_of(model)["name"]; name.is_text()) draft.builder().add_fact("Name", name.summary());
  NetworkReader(draft).read(model);
}

}  // namespace shapescope::keras
