#include "core/formats/tflite/tflite.h"

#include "core/formats/tflite/metadata.h"
#include "core/formats/tflite/node.h"
#include "core/formats/tflite/quantized.h"
#include "core/formats/tflite/settings.h"
#include "core/formats/tflite/slots.h"
#include "core/formats/tflite/tensors.h"
#include "core/formats/tflite/weights.h"
#include "core/graph/modules.h"
#include "core/ops/source.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::tflite {
namespace {

constexpr int kCustomCode = 32;

struct OperatorCode {
  std::string name;
  const BuiltinRow* row;
  int version;
  bool custom;
};

OperatorCode operator_code(const Table& table) {
  // Old files have only the byte; in new ones it stops at 127.
  const int code =
      std::max<int>(table.number<int32_t>(slot::code::kCode), table.number<uint8_t>(slot::code::kByteCode));
  const int version = table.number<int32_t>(slot::code::kVersion, 1);
  if (code == kCustomCode) {
    constexpr size_t kLongestName = 200;
    const std::string name = table.text(slot::code::kCustomName).substr(0, kLongestName);
    return {name.empty() ? "CUSTOM" : name, find_custom(name), version, true};
  }
  const BuiltinRow* row = find_builtin(code);
  return {row != nullptr ? std::string(row->name) : fmt::format("BUILTIN_{}", code), row, version, false};
}

std::string unknown_operator_warning(const OperatorCode& code) {
  if (!code.custom) return fmt::format("{} is a built-in operator newer than those we know", code.name);
  if (code.name.starts_with("Flex"))
    return fmt::format("{} runs in TensorFlow itself, and has no shape rule here", code.name);
  return fmt::format("the custom operator {} has no shape rule here", code.name);
}

template <typename T>
const T& item_of(const std::vector<T>& list, int64_t index, std::string_view what) {
  if (index < 0 || index >= std::ssize(list)) {
    fail("the TFLite file is damaged: it refers to {} {}, but has {}", what, index, list.size());
  }
  return list[index];
}

class Reader {
 public:
  Reader(const ModelFile& file, const ReadOptions& options)
      : file_(file),
        buffer_(file.bytes, file.mapping),
        root_(Table::root(buffer_)),
        options_(options),
        builder_("tflite", options.stop),
        subgraphs_(root_.tables(slot::model::kSubgraphs)),
        buffers_(root_.tables(slot::model::kBuffers)) {
    builder_.state_traits(kTraits, options.keep_settings);
    for (const Table& code : root_.tables(slot::model::kOperatorCodes)) codes_.push_back(operator_code(code));
  }

  std::shared_ptr<const Model> read() {
    if (subgraphs_.empty()) fail("the TFLite file has no graph");
    read_facts();
    choose_signature();
    read_graph(main_, kMainGraph, "");
    read_image_inputs();
    return builder_.finish();
  }

 private:
  // One subgraph at one call.
  struct Scope {
    GraphId graph;
    std::string prefix;
    std::vector<Table> tensors;
    std::vector<std::string> keys;
    ValueIds values;
    Variables variables;
  };

  std::string_view data_of(int64_t index) const {
    if (index == 0) return {};
    const Table& table = item_of(buffers_, index, "buffer");
    return far_or_near(table, slot::buffer::kFarStart, slot::buffer::kFarSize, slot::buffer::kData);
  }

  std::string_view far_or_near(const Table& table, int start_slot, int size_slot, int near_slot) const {
    const auto start = table.number<uint64_t>(start_slot);
    return start > 1 ? buffer_.bulk(start, table.number<uint64_t>(size_slot)) : table.bulk(near_slot);
  }

  void read_facts() {
    if (const std::string text = root_.text(slot::model::kDescription); !text.empty())
      builder_.add_fact("producer", text);
    builder_.add_fact("schema version", std::to_string(root_.number<uint32_t>(slot::model::kVersion)));
    for (const Table& entry : root_.tables(slot::model::kMetadata)) {
      if (entry.text(slot::metadata::kName) != "min_runtime_version") continue;
      const std::string_view version = data_of(entry.number<uint32_t>(slot::metadata::kBuffer)).substr(0, 16);
      builder_.add_fact("least runtime", std::string(version.substr(0, version.find('\0'))));
      break;
    }
  }

  // The metadata describes only the first subgraph.
  void read_image_inputs() {
    if (subgraphs_.size() > 1 && builder_.model().entry_points.all.size() > 1) return;
    for (const Table& entry : root_.tables(slot::model::kMetadata)) {
      if (entry.text(slot::metadata::kName) != "TFLITE_METADATA") continue;
      const auto images = image_inputs_in(data_of(entry.number<uint32_t>(slot::metadata::kBuffer)));
      const ValueIds inputs = builder_.model().main().inputs;
      for (size_t i = 0; i < std::min(images.size(), inputs.size()); ++i)
        state_image_input(builder_.model(), inputs[i], images[i]);
      break;
    }
  }

  EntryPoint entry_point_of(const Table& signature) {
    const Table& subgraph = item_of(subgraphs_, signature.number<uint32_t>(slot::signature::kSubgraph), "subgraph");
    const std::vector<std::string> keys = keys_of(subgraph.tables(slot::subgraph::kTensors));
    const auto ports_in = [&](int list) {
      std::vector<Port> ports;
      for (const Table& port : signature.tables(list)) {
        const std::string& key = item_of(keys, port.number<uint32_t>(slot::port::kTensor), "tensor");
        buffer_.count_as_read(key.size());
        ports.push_back({port.text(slot::port::kName), key});
      }
      return ports;
    };
    return {signature.text(slot::signature::kKey), ports_in(slot::signature::kInputs),
            ports_in(slot::signature::kOutputs)};
  }

  // The default is the first subgraph, which the interpreter runs when it is given no signature.
  void choose_signature() {
    std::vector<Table> signatures = root_.tables(slot::model::kSignatures);
    const auto subgraph_of = [](const Table& signature) {
      return signature.number<uint32_t>(slot::signature::kSubgraph);
    };
    ranges::sort(signatures, {}, subgraph_of);
    EntryPoints& offered = builder_.model().entry_points;
    for (const Table& signature : signatures) offered.all.push_back(entry_point_of(signature));
    offered.chosen = choose_entry_point(offered, options_.entry_point, options_.input_names);
    main_ = subgraphs_[signatures.empty() ? 0 : subgraph_of(signatures[offered.chosen])];
    if (signatures.empty()) return;
    const EntryPoint& chosen = offered.all[offered.chosen];
    builder_.add_fact("signature", chosen.name);
    for (const Port& input : chosen.inputs) input_names_.emplace(input.tensor, input.name);
  }

  enum class Use : uint8_t { kInput, kRead, kWritten };

  std::string symbol_prefix(const std::string& input) {
    const bool is_only_input = main_.bytes(slot::subgraph::kInputs, sizeof(int32_t)).size() == sizeof(int32_t);
    if (is_only_input) return "";
    const auto named = input_names_.find(input);
    return prefixes_.for_input(named == input_names_.end() ? input : named->second);
  }

  // A tensor that is read before anything has made it is a constant or a state.
  ValueId value_of(Scope& scope, int64_t index, Use use) {
    const Table& tensor = item_of(scope.tensors, index, "tensor");
    ValueId& id = scope.values[index];
    if (id != kNoValue && use == Use::kRead) return id;
    // The runtime lets an operator write to a tensor again; that is a new value here.
    std::string key = scope.prefix + scope.keys[index];
    if (id != kNoValue) key += fmt::format("#{}", builder_.model().values.size());
    buffer_.count_as_read(key.size());
    Declared declared = declared_of(tensor, use == Use::kInput);
    if (use == Use::kInput) {
      if (scope.graph == kMainGraph) name_open_axes(*declared.shape, symbol_prefix(key));
      id = builder_.add_input(key, declared, scope.graph);
    } else if (use == Use::kRead) {
      id = builder_.add_constant(key, stored_tensor(tensor, data_of(tensor)), scope.graph);
      if (const auto& elements = builder_.value(id).constant->elements) buffer_.count_as_read(4 * elements->size());
    } else {
      id = builder_.add_value(key, scope.graph);
      builder_.declare(id, declared);
      builder_.value(id).type = declared.type;
    }
    builder_.value(id).note = note_of(tensor);
    if (file_.source) locate(scope, tensor, id);
    return id;
  }

  std::string_view data_of(const Table& tensor) const {
    return data_of(tensor.number<uint32_t>(slot::tensor::kBuffer));
  }

  void locate(const Scope& scope, const Table& tensor, ValueId id) {
    const bool is_constant = builder_.value(id).constant != nullptr;
    if (std::optional<WeightRef> weight = is_constant ? weight_of(tensor, data_of(tensor), file_) : std::nullopt)
      builder_.locate(id, *std::move(weight));
    std::optional<Quantization> quantization = quantization_of(tensor, [&](int64_t index) {
      const Table& parameter = item_of(scope.tensors, index, "tensor");
      buffer_.count_as_read(data_of(parameter).size());
      return decoded_array(data_of(parameter), type_of(parameter), sizes_of(parameter, slot::tensor::kShape));
    });
    if (!quantization) return;
    builder_.quantize(id, *std::move(quantization));
    if (!is_constant) builder_.value(id).type = type_of(tensor);
  }

  ValueIds values_of(Scope& scope, const Integers& indices, Use use) {
    ValueIds ids;
    for (const int64_t index : indices) ids.push_back(index == -1 ? kNoValue : value_of(scope, index, use));
    return ids;
  }

  void read_graph(const Table& subgraph, GraphId graph, std::string prefix) {
    Scope scope{.graph = graph, .prefix = std::move(prefix), .tensors = subgraph.tables(slot::subgraph::kTensors)};
    scope.keys = keys_of(scope.tensors);
    scope.values.assign(scope.tensors.size(), kNoValue);
    for (const int64_t index : subgraph.list<int32_t>(slot::subgraph::kInputs)) value_of(scope, index, Use::kInput);
    const std::vector<Table> operators = subgraph.tables(slot::subgraph::kOperators);
    for (size_t i = 0; i < operators.size(); ++i) read_operator(scope, operators[i], i);
    for (const int64_t index : subgraph.list<int32_t>(slot::subgraph::kOutputs)) {
      builder_.add_output(value_of(scope, index, Use::kRead), graph);
    }
  }

  void read_operator(Scope& scope, const Table& op, size_t index) {
    const OperatorCode& code = item_of(codes_, op.number<uint32_t>(slot::op::kCode), "operator code");
    const std::string name = fmt::format("{}{}#{}", scope.prefix, code.name, index);
    buffer_.count_as_read(name.size());
    const ValueIds inputs = values_of(scope, op.list<int32_t>(slot::op::kInputs), Use::kRead);
    const ValueIds outputs = values_of(scope, op.list<int32_t>(slot::op::kOutputs), Use::kWritten);
    const LayerId layer = builder_.add_layer(name, code.name, inputs, outputs, scope.graph);
    if (!outputs.empty() && outputs[0] != kNoValue && scope.prefix.empty()) {
      // The converter names a tensor after all the TensorFlow nodes that went into it, the last one first.
      const std::string& made = builder_.value(outputs[0]).name;
      builder_.layer(layer).module = add_name_scopes(builder_, std::string_view(made).substr(0, made.find(';')));
    }
    const FileOperator node{
        .builder = builder_,
        .layer = layer,
        .inputs = inputs,
        .outputs = outputs,
        .options = BuiltinOptions(op),
        .custom_options =
            paged_in(far_or_near(op, slot::op::kFarOptionsStart, slot::op::kFarOptionsSize, slot::op::kCustomOptions)),
        .function = code.row != nullptr ? code.row->function : "",
        .variables = scope.variables,
        .contents = variable_contents_,
        .subgraph = [&](int64_t called, std::string_view role) {
          const GraphId graph = builder_.add_subgraph(layer, std::string(role));
          read_graph(item_of(subgraphs_, called, "subgraph"), graph, fmt::format("{}/{}/", name, role));
          return graph;
        }};
    buffer_.count_as_read(node.custom_options.size());
    if (code.row != nullptr) {
      code.row->translate(node);
    } else {
      node.emit(Unknown{unknown_operator_warning(code)});
    }
    if (file_.source && code.row != nullptr && !computes_on_reals(node, code.row->grid)) node.leave_shape_only();
    if (options_.keep_settings) state_settings(node, op, node.options.fields());
    if (!options_.keep_attributes) return;
    std::vector<Attribute>& attributes = builder_.layer(layer).attributes;
    attributes = code.custom ? custom_attributes(node.custom_options) : node.options.attributes();
    attributes.push_back({"version", std::to_string(code.version)});
  }

  const ModelFile& file_;
  Buffer buffer_;
  Table root_;
  const ReadOptions& options_;
  ModelBuilder builder_;
  std::vector<Table> subgraphs_;
  std::vector<Table> buffers_;
  Table main_;                                      // the chosen signature's subgraph
  std::map<std::string, std::string> input_names_;  // in that signature, by tensor
  std::vector<OperatorCode> codes_;
  SymbolPrefixes prefixes_;
  VariableContents variable_contents_;
};

}  // namespace

bool recognizes(std::string_view bytes) { return bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3"; }

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) {
  return Reader(file, options).read();
}

}  // namespace shapescope::tflite
