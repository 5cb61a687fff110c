#include "core/formats/tensorflow/tensorflow.h"

#include "core/formats/common/open_axes.h"
#include "core/formats/tensorflow/checkpoint.h"
#include "core/formats/tensorflow/meta_graph.h"
#include "core/formats/tensorflow/neighbours.h"
#include "core/formats/tensorflow/outputs.h"
#include "core/formats/tensorflow/restore.h"
#include "core/formats/tensorflow/saved_functions.h"
#include "core/formats/tensorflow/sorted_table.h"
#include "core/formats/tensorflow/text_format.h"
#include "core/formats/tensorflow/translator.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::tensorflow {
namespace {

struct GraphInput {
  Edge edge;
  const SignatureTensor* listed = nullptr;  // null unless the signature lists it
};

EntryPoint entry_point_of(const Signature& signature) {
  EntryPoint entry_point{std::string(signature.name)};
  for (const SignatureTensor& input : signature.inputs)
    entry_point.inputs.push_back({input.key, std::string(input.tensor)});
  for (const SignatureTensor& output : signature.outputs)
    entry_point.outputs.push_back({output.key, std::string(output.tensor)});
  return entry_point;
}

class GraphReader {
 public:
  GraphReader(const ModelFile& file, Container container, const ReadOptions& options)
      : file_(file),
        container_(container),
        options_(options),
        meta_(meta_graph_in(protobuf::Message(file.bytes, file.mapping), container)),
        library_(meta_.graph, meta_.operators, options.stop),
        top_(read_nodes({}, meta_.graph.messages(1), library_.definitions(), options.stop)) {}

  std::shared_ptr<const Model> read() {
    if (top_.nodes.empty()) fail("the TensorFlow graph has no nodes");
    if (meta_.signatures.empty() && meta_.objects) offer_functions();
    for (const Signature& signature : meta_.signatures) offered_.all.push_back(entry_point_of(signature));
    offered_.chosen = choose_entry_point(offered_, options_.entry_point, options_.input_names);
    if (functions_) top_ = functions_->graph_of(offered_.chosen, top_, keys_.emplace());
    meta_.signatures.empty() ? plan_whole_graph() : plan_signature(meta_.signatures[offered_.chosen]);
    add_unlisted_inputs();
    std::set<const GraphNode*> changing;
    while (true) {
      const size_t known = changing.size();
      ModelBuilder builder("tensorflow", options_.stop);
      translate(builder, changing);
      if (changing.size() == known) return builder.finish();
    }
  }

 private:
  void offer_functions() {
    meta_.signatures = functions_.emplace(*meta_.objects, library_).signatures();
    offered_.kind = EntryPoints::Kind::kFunction;
    if (!meta_.signatures.empty()) return;
    fail(
        "this SavedModel has variables at most, but no signature and no traced function; save it again with "
        "tf.saved_model.save(model, path, signatures=FUNCTION)");
  }

  void plan_whole_graph() {
    const Nesting nesting = nesting_of(top_);
    const GuessedOutputs outputs = guess_outputs(top_, nesting, library_.definitions());
    for (const Edge output : outputs.edges) note_read(output);
    plan_ = plan_region(top_, nesting, outputs.edges, outputs.keep);
    if (outputs.keep == Keep::kNeeded) left_out_training_ = true;
  }

  void note_read(Edge edge) {
    top_.nodes[edge.node].outputs_read = std::max(top_.nodes[edge.node].outputs_read, edge.output + 1);
  }

  Edge edge_of(const SignatureTensor& tensor) {
    const Edge edge = top_.read_edge(tensor.tensor, library_.definitions());
    if (edge.node == kNoNode)
      fail("the signature names the tensor '{}', which the graph lacks", printable(tensor.tensor));
    return edge;
  }

  // A signature may feed any tensor, which cuts off what makes it.
  void plan_signature(const Signature& signature) {
    std::set<Edge> fed;
    for (const SignatureTensor& input : signature.inputs) {
      const Edge edge = edge_of(input);
      if (fed.insert(edge).second) inputs_.push_back({edge, &input});
      GraphNode& node = top_.nodes[edge.node];
      node.kind = NodeKind::kInput;
      node.inputs.clear();
      node.after.clear();
    }
    std::vector<Edge> outputs;
    outputs.reserve(signature.outputs.size());
    for (const SignatureTensor& output : signature.outputs) outputs.push_back(edge_of(output));
    plan_ = plan_region(top_, nesting_of(top_), outputs, Keep::kNeeded);
  }

  // Wherever they lie: a placeholder may have been made inside a branch.
  void add_unlisted_inputs() {
    std::set<Edge> listed;
    for (const GraphInput& input : inputs_) listed.insert(input.edge);
    std::vector<const Region*> regions{&plan_};
    for (size_t next = 0; next < regions.size(); ++next) {
      for (const Region::Item& item : regions[next]->items) {
        if (item.construct) regions.insert(regions.end(), {&item.construct->first, &item.construct->second});
        const GraphNode& node = top_.nodes[item.node];
        for (int32_t output = 0; node.kind == NodeKind::kInput && output < std::max(node.outputs_read, 1); ++output) {
          if (listed.insert({item.node, output}).second) inputs_.push_back({{item.node, output}});
        }
      }
    }
  }

  // Before version 1.2 a placeholder's shape was whole or empty, and an empty one meant that nothing was known.
  // Tools that rewrite a graph often drop its version, but an open size shows that it is newer.
  bool predates_open_sizes() const {
    constexpr int64_t kFirstWithOpenSizes = 22;
    const auto is_open = [](const std::optional<Integers>& sizes) { return !sizes || ranges::count(*sizes, -1) > 0; };
    const auto has_open_size = [&](const GraphNode& node) {
      const tf_ops::AttrValue* shape = node.kind == NodeKind::kInput ? node.def.find("shape") : nullptr;
      return shape != nullptr && ranges::any_of(shape->shapes, is_open);
    };
    const auto is_newer_operator = [](const GraphNode& node) {
      return is_one_of(node.def.op, {"AddV2", "GatherV2", "FusedBatchNormV3", "BatchMatMulV2", "SelectV2"});
    };
    return meta_.graph.message(4).integer(1) < kFirstWithOpenSizes && ranges::none_of(top_.nodes, has_open_size) &&
           ranges::none_of(top_.nodes, is_newer_operator);
  }

  void add_inputs(ModelBuilder& builder, CallFrame& frame) const {
    const bool is_old = predates_open_sizes();
    SymbolPrefixes prefixes;
    for (const GraphInput& input : inputs_) {
      const GraphNode& node = top_.nodes[input.edge.node];
      Declared declared = declared_by(node.def, input.edge.output);
      if (is_old && declared.shape && declared.shape->empty()) declared.shape.reset();
      if (const protobuf::Message* info = input.listed != nullptr ? &input.listed->info : nullptr) {
        const std::optional<Integers> sizes = info->has(3) ? tf_ops::decode_shape(info->message(3)) : std::nullopt;
        if (!declared.shape && sizes) declared.shape = shape_spec(*sizes);
        if (info->integer(2) != 0) declared.type = tf_ops::element_type_of(info->integer(2));
      }
      const std::string name = tensor_name(node.name, input.edge.output);
      if (declared.shape) {
        const std::string& called = input.listed != nullptr ? input.listed->key : name;
        name_open_axes(*declared.shape, inputs_.size() == 1 ? "" : prefixes.for_input(called));
      }
      Slots& outputs = frame.outputs[input.edge.node];
      outputs.resize(std::max<size_t>(outputs.size(), input.edge.output + 1));
      outputs[input.edge.output].value = builder.add_input(name, std::move(declared));
    }
  }

  void translate(ModelBuilder& builder, std::set<const GraphNode*>& changing) {
    // Freezing a graph may fold a batch normalization into the weights before it.
    builder.state_traits({.converted = container_ == Container::kGraph}, options_.keep_settings);
    add_facts(builder);
    CallFrame frame{.list = top_, .is_wrapper = meta_.objects && only_calls(top_, plan_, true)};
    add_inputs(builder, frame);
    Translator translator(
        builder, file_, options_, library_, [this](const GraphNode& node) { return stored_variable(node); }, changing);
    const Slots results = translator.add_region(frame, plan_);
    EntryPoints& offered = builder.model().entry_points = offered_;
    std::set<ValueId> given;
    for (size_t i = 0; i < results.size(); ++i) {
      const ValueId output = translator.result_value(frame, results[i]);
      if (given.insert(output).second) builder.add_output(output);
      if (!offered.all.empty()) offered.all[offered.chosen].outputs[i].tensor = builder.value(output).name;
    }
    if (checkpoint_ && !checkpoint_->problem.empty()) {
      builder.warn(kNoLayer, "The variables have shapes but no values, which only running and comparing need: " +
                                 checkpoint_->problem);
    }
  }

  void add_facts(ModelBuilder& builder) const {
    constexpr std::string_view kKinds[] = {"graph", "meta graph", "SavedModel"};
    std::string kind(kKinds[static_cast<size_t>(container_)]);
    if (container_ == Container::kSavedModel) kind += meta_.objects ? ", version 2" : ", version 1";
    builder.add_fact("kind", std::move(kind));
    if (!meta_.tensorflow_version.empty())
      builder.add_fact("producer", fmt::format("TensorFlow {}", meta_.tensorflow_version));
    if (!meta_.tags.empty()) builder.add_fact("tags", join(meta_.tags, ", "));
    if (!offered_.all.empty())
      builder.add_fact(std::string(name_of(offered_.kind)), offered_.all[offered_.chosen].name);
    if (left_out_training_) builder.add_fact("left out", "initializers, gradients, optimizers and savers");
  }

  std::string checkpoint_prefix() const {
    return container_ == Container::kSavedModel ? "variables/variables" : Neighbours(file_).own_stem();
  }

  // Where the graph does not restore it, a variable is stored under its own name.
  std::string_view checkpoint_key(const GraphNode& variable) {
    if (!keys_) keys_ = checkpoint_keys(top_, meta_.restore_node, library_);
    const auto index = top_.by_name.find(variable.name);
    const bool is_at_top = index != top_.by_name.end() && &top_.nodes[index->second] == &variable;
    const auto key = is_at_top ? keys_->find(index->second) : keys_->end();
    return key != keys_->end() ? key->second : variable.name;
  }

  StoredTensor stored_variable(const GraphNode& variable) {
    if (!checkpoint_) checkpoint_ = checkpoint_beside(file_, checkpoint_prefix());
    StoredTensor stored{declared_tensor(variable.def)};
    const bool is_open = !stored.tensor.shape || !constant_sizes(*stored.tensor.shape);
    if (!is_open && !file_.source) return stored;
    const auto found = checkpoint_->tensors.find(checkpoint_key(variable));
    if (found == checkpoint_->tensors.end() || !found->second.has_shape) return stored;
    stored.weight = found->second.ref;
    if (is_open) stored.tensor = weight_tensor(stored.tensor.type, stored.weight.sizes);
    return stored;
  }

  const ModelFile& file_;
  Container container_;
  const ReadOptions& options_;
  MetaGraph meta_;
  Library library_;
  NodeList top_;
  std::optional<SavedFunctions> functions_;
  EntryPoints offered_;
  std::vector<GraphInput> inputs_;
  Region plan_;
  bool left_out_training_ = false;
  // These two are read at the first variable.
  std::optional<Checkpoint> checkpoint_;
  std::optional<std::unordered_map<NodeIndex, std::string_view>> keys_;
};

}  // namespace

bool recognizes(std::string_view bytes) {
  return is_sorted_table(bytes) || binary_container(bytes) || text_container(bytes);
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) try {
  if (is_sorted_table(file.bytes)) return read_checkpoint(file, options);
  if (const std::optional<Container> container = binary_container(file.bytes))
    return GraphReader(file, *container, options).read();
  const Container container = text_container(file.bytes).value_or(Container::kGraph);
  const std::string binary = binary_from_text(paged_in(file.bytes), container, options.stop);
  ModelFile converted = file;
  converted.bytes = binary;
  converted.mapping = nullptr;
  converted.source = file.source ? memory_bytes(binary) : nullptr;
  return GraphReader(converted, container, options).read();
} catch (const protozero::end_of_buffer_exception&) {
  fail("the TensorFlow file is cut short or damaged");
} catch (const protozero::exception&) {
  fail("the TensorFlow file is damaged");
}

}  // namespace shapescope::tensorflow
