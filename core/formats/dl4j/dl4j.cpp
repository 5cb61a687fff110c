#include "core/formats/dl4j/dl4j.h"

#include <algorithm>

#include "core/formats/dl4j/layers.h"
#include "core/formats/dl4j/network_inputs.h"
#include "core/formats/dl4j/preprocessors.h"
#include "core/formats/dl4j/settings.h"
#include "core/formats/dl4j/vertices.h"
#include "core/formats/utf16.h"
#include "core/ops/source.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip.h"

namespace shapescope::dl4j {
namespace {

constexpr std::string_view kConfigurationMember = "configuration.json";

bool has_key(std::string_view text, std::string_view key) {
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const size_t next = text.find_first_not_of("\"' \t\r\n", at + key.size());
    if (next != std::string_view::npos && text[next] == ':') return true;
  }
  return false;
}

constexpr std::string_view kCoefficientsMember = "coefficients.bin";

std::string configuration_in(const ZipArchive& archive) {
  const std::string name(kConfigurationMember);
  std::string text = archive.read(archive.find_file(name).value_or(name), kMostJsonBytes);
  return text_from_utf16(text).value_or(std::move(text));
}

ElementType element_type_of(const Setting& root) {
  const std::string name = root.word("dataType");
  return name.empty() ? ElementType::kFloat32 : element_type_named(name);
}

std::string attribute_text(const Setting& value) {
  if (const std::optional<Component> component = component_of(value)) return std::string(component->class_name);
  std::vector<std::string> items;
  items.reserve(value.children.size());
  for (const Setting& item : value.children) items.push_back(attribute_text(item));
  return value.kind == Setting::Kind::kList ? join(items, ", ") : value.text;
}

// Those in use; a wrapped layer's come under the member that holds it: "fwd.nout".
void list_attributes(const Setting& settings, const std::string& prefix, std::vector<Attribute>& attributes) {
  for (const Setting& value : settings.children) {
    const std::string text = attribute_text(value);
    if (text.empty() || text == "NaN" || value.key == "@class" || value.key == "layerName") continue;
    attributes.push_back({prefix + value.key, text});
    const std::optional<Component> inner = component_of(value);
    if (inner &&
        (value.key == "layer" || value.key == "underlying" || value.key == "fwd" || value.key == "preProcessor")) {
      list_attributes(inner->settings, value.key + ".", attributes);
    }
  }
}

void add_steps_of(Chain& chain, const NetworkGraph::Node& node, std::span<const TypedValue> other_inputs) {
  if (node.kind == NetworkGraph::Node::Kind::kVertex) return add_vertex_steps(chain, node.component(), other_inputs);
  if (!other_inputs.empty())
    fail("a layer takes 1 input, but gets {}; join them with a MergeVertex", other_inputs.size() + 1);
  if (node.preprocessor != nullptr) add_stored_preprocessor(chain, *component_of(*node.preprocessor));
  add_layer_steps(chain, node.component(), node.preprocessor != nullptr);
}

// `results` holds those of the nodes before it.
TypedValue add_node(ModelBuilder& builder, const NetworkGraph::Node& node, std::span<const TypedValue> results,
                    const ReadOptions& options, LayerCoefficients& coefficients) {
  std::vector<TypedValue> inputs;
  ValueIds input_values;
  for (const size_t input : node.inputs) {
    inputs.push_back(results[input]);
    input_values.push_back(results[input].value);
  }
  const ValueId output = builder.add_value(node.name);
  const LayerId layer = builder.add_layer(node.name, layer_title(node.component()), input_values, {output});
  if (options.keep_attributes) {
    std::vector<Attribute>& attributes = builder.layer(layer).attributes;
    list_attributes(node.component().settings, "", attributes);
    if (node.preprocessor != nullptr)
      list_attributes(component_of(*node.preprocessor)->settings, "preProcessor.", attributes);
  }
  Chain chain(builder, layer, inputs[0], results[0].value);
  try {
    add_steps_of(chain, node, std::span(inputs).subspan(1));
  } catch (const Error& error) {
    chain.then(Invalid{error.what()});
    chain.type = {};
    chain.coefficients.complete = false;
  }
  chain.finish(output);
  coefficients = std::move(chain.coefficients);
  if (options.keep_settings) state_settings(builder.model(), layer, node);
  return {output, chain.type};
}

}  // namespace

bool recognizes(std::string_view bytes) {
  if (is_zip(bytes)) {
    // A member's name stands before its data and again at the end, so an archive that lost either end is still known.
    constexpr size_t kSearched = 64 << 10;
    const std::string_view end = bytes.substr(bytes.size() - std::min(bytes.size(), kSearched));
    return mentions(bytes.substr(0, kSearched), kConfigurationMember) || mentions(end, kConfigurationMember);
  }
  const auto is_control = [](unsigned char letter) {
    return letter < ' ' && letter != '\t' && letter != '\n' && letter != '\r';
  };
  if (ranges::any_of(bytes.substr(0, 256), is_control)) return false;
  const std::string_view text = paged_in(bytes.substr(0, kMostJsonBytes));
  return ranges::any_of(std::initializer_list<std::string_view>{"backpropType", "confs", "networkInputs"},
                        [&](std::string_view key) { return has_key(text, key); });
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) {
  std::optional<ZipArchive> archive;
  if (is_zip(file.bytes)) archive.emplace(file.bytes, options.stop, file.source);
  const Setting root = archive ? parse_settings(configuration_in(*archive)) : parse_settings(paged_in(file.bytes));
  const NetworkGraph network = read_network(root);
  ModelBuilder builder("dl4j", options.stop);
  builder.state_traits(kTraits, options.keep_settings);
  builder.model().forbids_empty = true;
  builder.add_fact("network", std::string(network.class_name));
  std::vector<TypedValue> results = add_network_inputs(builder, network, element_type_of(root), options.input_types);
  results.resize(network.nodes.size());
  std::vector<LayerCoefficients> coefficients(network.nodes.size());
  for (const size_t index : network.order)
    results[index] = add_node(builder, network.nodes[index], results, options, coefficients[index]);
  const std::optional<std::string> member =
      archive && file.source ? archive->find_file(std::string(kCoefficientsMember)) : std::nullopt;
  if (member) locate_coefficients(builder, network, root, coefficients, *archive, *member);
  for (const size_t index : network.outputs) builder.add_output(results[index].value);
  return builder.finish();
}

}  // namespace shapescope::dl4j
