// Control flow and state.
#include <array>

#include "core/formats/tflite/node.h"
#include "core/graph/control.h"
#include "core/ops/source.h"

namespace shapescope::tflite {

void read_while(const FileOperator& node) {
  node.emit(While{node.subgraph(node.options.integer("cond_subgraph_index"), "cond"),
                  node.subgraph(node.options.integer("body_subgraph_index"), "body")});
}

namespace {

void read_if(const FileOperator& node) {
  node.emit(Branch{node.subgraph(node.options.integer("then_subgraph_index"), "then"),
                   node.subgraph(node.options.integer("else_subgraph_index"), "else")});
}

// The row names the option that holds the subgraph.
void read_call(const FileOperator& node) {
  node.emit(FunctionCall{node.subgraph(node.options.integer(node.function), "body")});
}

void read_effect_only(const FileOperator& node) { node.emit(Unknown{}); }

void read_without_kernel(const FileOperator& node) {
  node.emit(Unknown{
      fmt::format("the runtime has no kernel for {}, so it has no shape rule", node.builder.layer(node.layer).op)});
}

void read_hashtable(const FileOperator& node) { node.emit(Fill{{1}}); }

// The converter stores a scalar, but the kernel makes a list of one.
void read_hashtable_size(const FileOperator& node) {
  if (node.output(0) != kNoValue) node.builder.value(node.output(0)).declared = {};
  node.emit(Fill{.shape = {1}, .type = ElementType::kInt64});
}

void read_variable_handle(const FileOperator& node) {
  node.variables.names[node.output(0)] = node.options.text("container") + "/" + node.options.text("shared_name");
  node.emit(Fill{Integers{}});
}

void read_assign_variable(const FileOperator& node) {
  const auto name = node.variables.names.find(node.input(0));
  if (name != node.variables.names.end()) node.variables.assigned[name->second] = node.input(1);
  read_effect_only(node);
}

// A variable has the shape that it was last given: by this graph, or else before the run, as the file states.
void read_variable(const FileOperator& node) {
  const auto name = node.variables.names.find(node.input(0));
  const std::optional<Integers> sizes = node.stored_sizes(node.output(0));
  if (name != node.variables.names.end() && node.variables.assigned.contains(name->second)) {
    node.emit(Fill{Argument::shape_of(1)}, {node.input(0), node.variables.assigned[name->second]});
  } else if (sizes && std::ranges::count(*sizes, -1) == 0) {
    node.emit(Fill{*sizes});
  } else {
    node.emit(Unknown{"this variable gets its shape outside this graph, and the file leaves it open"});
  }
}

constexpr auto kFlowRows = std::to_array<BuiltinRow>({
    {29, "CONCAT_EMBEDDINGS", read_without_kernel},
    {31, "CALL", read_call, "subgraph"},
    {51, "DELEGATE", read_without_kernel},
    {118, "IF", read_if},
    {119, "WHILE", read_while},
    {129, "CALL_ONCE", read_call, "init_subgraph_index"},
    {136, "HASHTABLE", read_hashtable},
    {138, "HASHTABLE_IMPORT", read_effect_only},
    {139, "HASHTABLE_SIZE", read_hashtable_size},
    {142, "VAR_HANDLE", read_variable_handle},
    {143, "READ_VARIABLE", read_variable},
    {144, "ASSIGN_VARIABLE", read_assign_variable},
    {173, "STABLEHLO_CUSTOM_CALL", read_without_kernel},
    {206, "STABLEHLO_COMPOSITE", read_call, "decomposition_subgraph_index"},
});

}  // namespace

std::span<const BuiltinRow> flow_rows() { return kFlowRows; }

}  // namespace shapescope::tflite
