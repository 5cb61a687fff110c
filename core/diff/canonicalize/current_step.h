#pragma once

#include "core/diff/canonicalize/context.h"

// A pass named canonicalize_* reads a step's operands, adds nodes or wires, and gives each result its wire. If it
// returns false, the step is not of a form that it knows; nodes that it has added by then are left unread.
namespace shapescope::diff {

// One step of a layer, as the passes see it. "Data" is what comes from the model's inputs, and so has a wire.
struct CurrentStep {
  CurrentStep(Context& shared, LayerId owner, size_t place);

  const Tensor& tensor(ValueId value) const { return context.tensor(value); }
  WireId wire_of(ValueId value) const { return context.wire_of(value); }

  // kNoValue for one that is left out.
  ValueId input(size_t operand) const { return operand < inputs.size() ? inputs[operand] : kNoValue; }
  WireId wire(size_t operand) const { return wire_of(input(operand)); }
  const Tensor& input_tensor(size_t operand) const { return tensor(input(operand)); }
  // The operand must be data of known sizes.
  const Integers& input_sizes(size_t operand = 0) const { return builder.known_sizes(wire(operand)); }
  std::vector<const Tensor*> operands() const { return context.inference.operands_of(stored); }
  bool is_data(size_t operand) const { return wire(operand) != kNoWire; }
  bool reads_data(const Argument& argument) const {
    return argument.source == Argument::Source::kElements && is_data(argument.index);
  }
  int64_t data_count() const;
  std::optional<Integers> integers(const Argument& argument) const;
  bool has_settings_beyond_steps() const;

  Sizes output_sizes(size_t output = 0) const;
  // Of output 0, which must be known.
  Integers result_sizes() const;
  std::vector<Link> links_into(size_t output) const;

  // With the step's data as its operands, and the axes that the shape rule says it keeps.
  CanonicalNode node_of_step(CanonicalNode::Kind kind, std::string function) const;
  // Adds the node, and gives its outputs as the step's.
  void add_for_step(CanonicalNode node);
  void give(WireId wire, size_t output = 0);
  // A setting of the layer that no node shows.
  void state(LayerSetting setting);

  Context& context;
  GraphBuilder& builder;
  const LayerId layer;  // its own, which may lie in a body; GraphBuilder::layer() is the one in the main graph
  const size_t index;   // among the layer's steps
  const Step& stored;
  const ValueIds& inputs;
  const ValueIds& outputs;
};

}  // namespace shapescope::diff
