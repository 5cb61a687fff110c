// The nodes that hold graphs. Operands that stay the same are not passed in: the graphs read them where they are, so
// that a weight is still one inside.
#include "core/graph/control.h"

#include "core/formats/pytorch/nodes.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::pytorch {
namespace {

enum class ControlKind : uint8_t { kBranch, kWhile, kScan, kMap, kRegion };

struct ControlRow {
  std::string_view op;
  ControlKind kind;
  size_t graph_count;
};

constexpr ControlRow kControlRows[] = {{"cond", ControlKind::kBranch, 2},
                                       {"while_loop", ControlKind::kWhile, 2},
                                       {"scan", ControlKind::kScan, 1},
                                       {"map_impl", ControlKind::kMap, 1},
                                       {"wrap", ControlKind::kRegion, 1},
                                       {"wrap_with_set_grad_enabled", ControlKind::kRegion, 1},
                                       {"wrap_with_autocast", ControlKind::kRegion, 1},
                                       {"tag_activation_checkpoint", ControlKind::kRegion, 1},
                                       {"invoke_subgraph", ControlKind::kRegion, 1},
                                       {"hints_wrapper", ControlKind::kRegion, 1},
                                       {"strict_mode", ControlKind::kRegion, 1}};

bool has_value(const aten::Passed& passed) { return passed.value != kNoValue || passed.is_literal(); }

}  // namespace

GraphTranslator::Subgraph GraphTranslator::add_subgraph(LayerId owner, ExportedGraph& inner,
                                                        std::span<const ValueId> operands, size_t passed_in) {
  Subgraph made{builder_.add_subgraph(owner, inner.name)};
  const std::string prefix = fmt::format("{}/{}/", builder_.layer(owner).name, inner.name);
  GraphTranslator translator(shared_, inner, made.id, prefix);
  for (size_t index = 0; index < operands.size(); ++index) {
    ValueId value = operands[index];
    if (index < passed_in) {
      const aten::Passed& input = inner.inputs[index];
      value = builder_.add_value(prefix + input.text, made.id);
      builder_.graph(made.id).inputs.push_back(value);
      input.is_tensor() ? shared_.facts.note(value, inner.find(input.text), false)
                        : shared_.facts.note_number(value, input.type);
    }
    translator.bind_input(index, value);
  }
  translator.add_nodes();
  for (const aten::Passed& output : inner.outputs) builder_.add_output(translator.value_of(output), made.id);
  for (size_t index = passed_in; index < operands.size(); ++index) {
    const aten::Passed& input = inner.inputs[index];
    if (input.is_tensor() && translator.variables_.was_written(input.text))
      made.changed.emplace_back(index, translator.value_of(input));
  }
  return made;
}

// What a region writes to in place comes out as further results.
void GraphTranslator::add_region(LayerId layer, ExportedNode& node, std::span<const aten::Passed> operands) {
  ValueIds values;
  for (const aten::Passed& operand : operands) values.push_back(value_of(operand));
  const Subgraph body = add_subgraph(layer, node.graphs[0], values, 0);
  builder_.graph(body.id).outputs.resize(node.results.size(), kNoValue);
  for (const auto& [index, inner] : body.changed) {
    const std::string& name = operands[index].text;
    if (!operands[index].is_tensor()) continue;
    const ValueId outer = builder_.add_value(fmt::format("{}_after_{}", name, builder_.layer(layer).name), id_);
    builder_.add_output(inner, body.id);
    builder_.layer(layer).outputs.push_back(outer);
    shared_.facts.note(outer, graph_.find(name), false);
    variables_.write(name, outer, node.graphs[0].name);
  }
  builder_.add_step(layer, FunctionCall{body.id}, {}, builder_.layer(layer).outputs);
}

std::optional<LayerId> GraphTranslator::add_control(ExportedNode& node, const std::string& name,
                                                    const std::string& op) {
  const auto row = ranges::find(kControlRows, op, &ControlRow::op);
  if (row == std::end(kControlRows) || node.graphs.size() != row->graph_count) return std::nullopt;
  // After the graphs come their operands, loose or in lists; a region may have a label among them.
  std::vector<aten::Passed> operands;
  std::vector<size_t> list_ends;
  for (const aten::CallArgument& argument : std::span(node.call.arguments).subspan(node.after_graphs)) {
    const bool is_operand = argument.passed.is_list() || has_value(argument.passed);
    if (is_operand && !argument.is_keyword) add_flattened(argument.passed, operands);
    list_ends.push_back(operands.size());
  }
  list_ends.resize(2, operands.size());
  const auto takes_operands = [&](const ExportedGraph& inner) { return inner.inputs.size() == operands.size(); };
  const aten::Passed& first = node.call.arguments[0].passed;
  if (!ranges::all_of(node.graphs, takes_operands) || !ranges::all_of(operands, has_value) ||
      (row->kind == ControlKind::kBranch && !has_value(first)))
    return std::nullopt;

  ValueIds outputs;
  while (outputs.size() < node.results.size()) outputs.push_back(builder_.add_value("", id_));
  const LayerId layer = builder_.add_layer(name, op, aten::values_in(node.call), outputs, id_);
  place(layer, node);
  if (row->kind == ControlKind::kRegion) {
    add_region(layer, node, operands);
    return layer;
  }
  ValueIds values;
  for (const aten::Passed& operand : operands) values.push_back(value_of(operand));
  const size_t passed_in = row->kind == ControlKind::kBranch ? 0 : list_ends[row->kind == ControlKind::kScan ? 1 : 0];
  std::vector<GraphId> graphs;
  bool writes_in_place = false;
  for (ExportedGraph& inner : node.graphs) {
    const Subgraph made = add_subgraph(layer, inner, values, passed_in);
    graphs.push_back(made.id);
    writes_in_place = writes_in_place || !made.changed.empty();
  }
  values.resize(passed_in);
  const auto add_step = [&](const Operation& operation) {
    builder_.add_step(layer, writes_in_place ? operation.shape_only() : operation, values, outputs);
  };
  if (row->kind == ControlKind::kBranch) {
    values = {value_of(first)};
    add_step(Branch{graphs[0], graphs[1]});
  } else if (row->kind == ControlKind::kWhile) {
    add_step(While{graphs[0], graphs[1]});
  } else {
    add_step(
        Scan{.body = graphs[0], .scanned_count = passed_in - (row->kind == ControlKind::kScan ? list_ends[0] : 0)});
  }
  return layer;
}

}  // namespace shapescope::pytorch
