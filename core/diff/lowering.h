#pragma once

#include <deque>
#include <unordered_map>

#include "core/diff/unrolled.h"

namespace shapescope {
struct AlongAxis;
struct Attending;
struct BatchShuffle;
struct Convolution;
struct Elementwise;
struct Map;
struct Normalize;
struct Pad;
struct Pool;
struct Reduce;
struct Slice;
struct Split;
}  // namespace shapescope

namespace shapescope::diff {

// Turns the steps of an inference into a CanonicalGraph, one after the other.
class Lowering {
 public:
  Lowering(const Inference& inference, bool opens_bodies, bool rewrites, std::stop_token stop);
  CanonicalGraph run();

 private:
  struct Made {
    const Step* step = nullptr;
    LayerId layer = kNoLayer;
    size_t index = 0;
    size_t order = 0;
  };

  // lowering.cpp: the walk, and what every kind of step needs.
  void lower_input(ValueId value);
  void lower_output(size_t place);
  void lower_graph(GraphId graph, LayerId owner);
  void lower_step(LayerId layer, size_t index, LayerId shown);
  bool makes_only_constants() const;
  bool casts_whole_numbers(const Operation& operation) const;
  bool drops_values(const Operation& operation) const;
  // Empty if the step may have weights of its own.
  std::string key_of_step(const Operation& operation);
  bool lower_known(const Operation& operation);
  std::optional<GraphId> graph_in_place_of(const Operation& operation) const;
  void lower_control(const Operation& operation);
  void lower_other(const Operation& operation, bool sized);
  // How often each wire is read by what is live.
  std::vector<int> find_live_nodes();
  void finish();

  ValueId input(size_t index) const { return index < step_->inputs.size() ? step_->inputs[index] : kNoValue; }
  WireId wire_of(ValueId value) const { return value == kNoValue ? kNoWire : wires_[value]; }
  bool is_data(size_t index) const { return wire_of(input(index)) != kNoWire; }
  bool reads_data(const Argument& argument) const {
    return argument.source == Argument::Source::kElements && is_data(argument.index);
  }
  int64_t data_count() const;
  const Sizes& sizes_on(WireId wire) const { return canonical_.wires[wire].sizes; }
  const Integers& input_sizes(size_t index = 0) const { return *sizes_on(wire_of(input(index))); }
  Sizes output_sizes(size_t index = 0) const;
  std::vector<Link> links_into(size_t output) const;
  std::optional<Integers> integers(const Argument& argument) const;
  // The value of a constant with one element.
  std::optional<double> number(ValueId value);
  // The value that every element of a constant has.
  std::optional<double> filling(ValueId value);
  // The stored constant that a value is made from.
  ValueId stored_source(ValueId value) const;
  // With the step's data as its operands, and the axes that the record says it keeps.
  Node node_of_step(Node::Kind kind, std::string function) const;
  WireId add(Node node, const Sizes& sizes);
  void add_for_step(Node node);
  void give(WireId wire, size_t output = 0);
  void set_aside(LayerId layer, std::string reason);

  // lower_settings.cpp: what nodes and wires do not show.
  bool has_settings_beyond_steps() const {
    return std::ranges::any_of(settings_of(model_, step_layer_), &LayerSetting::is_beyond_steps);
  }
  Property constant_property(std::string name, ValueId value) const;
  void add_operand_properties(const Operation& operation, Node& node) const;
  void state(LayerSetting setting);
  // The step's small constants, from this operand on.
  void state_constants(size_t first, LayerSetting::Role role);
  void state_rounding(const Operation& operation);
  void state_order_of_weights(const Operation& operation);
  void state_recipe(size_t index);
  void state_constant_results(GraphId graph);
  void lower_unread_inputs(LayerId id);
  void attach_settings();
  void note_stored_types();

  // lower_arrangement.cpp: reshapes, transposes, repeats and concatenations.
  WireId regroup(WireId wire, const Sizes& sizes);
  WireId unsorted(WireId wire, const Integers& sizes, const Integers& ranks);
  WireId permute(WireId wire, const Integers& order);
  WireId as_seen_from(WireId wire, const Integers& origin_axes, const Integers& sizes);
  WireId tile(WireId wire, const Integers& result);
  bool picks_mask_in_order(const Operation& operation) const;
  bool is_steered_by_data(const Operation& operation) const;
  bool lower_arrangement(const Operation& operation);
  void lower_reshape();
  void lower_by_lineage();
  WireId concatenate(const std::vector<WireId>& parts, int64_t axis, const Integers& sizes,
                     const Integers& constant_places);
  bool lower_concat(int64_t axis, bool new_axis);
  bool lower_interleave();

  // lower_cuts.cpp: slices, pads and resizes.
  WireId add_spanning(Node node);
  std::optional<WireId> part_of_dense_layer(WireId wire, const Span& span);
  WireId crop(WireId wire, std::vector<Span> spans, std::string fill = "");
  std::optional<std::vector<Span>> recorded_spans() const;
  bool lower_slice(const Slice& slice);
  bool lower_split(const Split& split);
  bool lower_pad(const Pad& pad);
  void lower_resize(const Operation& operation);
  bool lower_centre_crop();
  WireId repeat_each(WireId wire, int64_t axis, int64_t count);
  bool lower_picking(int64_t axis, Integers elements);

  // lower_layers.cpp: layers with weights or windows.
  bool lower_layer(const Operation& operation);
  bool is_never_negative(WireId wire) const;
  bool has_bias(ValueId value, bool stated) const;
  void take_in_padding(Node& node);
  bool lower_convolution(const Convolution& convolution);
  bool lower_batch_shuffle(const BatchShuffle& shuffle);
  std::optional<WireId> dilated_convolution(const std::vector<Span>& crops);
  void lower_dense(bool bias);
  void lower_product();
  bool lower_pool(const Pool& pool);
  std::optional<Integers> reduced_axes(const Reduce& reduction, const Step& step) const;
  WireId reduce(WireId wire, const std::string& function, Integers axes);
  WireId along_axes(WireId wire, Node node, Integers axes, bool ordered);
  bool lower_along_axis(const AlongAxis& along);

  // lower_normalizations.cpp
  bool lower_normalize(const Normalize& normalize, WireId wire);
  bool lower_normalized_sum(const Normalize& normalize);
  bool lower_normalized_embeddings(const Normalize& normalize);
  WireId normalize_response(WireId wire, int64_t axis, const Normalize& normalize);
  bool lower_written_response_norm();

  // lower_recurrent.cpp
  std::vector<WireId> recur(const Recurrent& recurrent, std::vector<WireId> operands, Truth skips_padding);
  bool lower_recurrent(const Recurrent& recurrent);
  bool lower_recurrent_loop(const Graph& body);

  // lower_unrolled.cpp: what a converter has written out once for each step in time.
  using Rolled = std::unordered_map<WireId, WireId>;
  WireId time_first(const Frame& frame);
  std::optional<WireId> roll(const std::vector<WireId>& parts, Rolled& rolled, int& steps_left);
  std::optional<WireId> roll_origins(const std::vector<WireId>& parts, Rolled& rolled, int& steps_left);
  std::optional<WireId> roll_frames(const std::vector<WireId>& parts, int64_t axis);
  void roll_recurrence();

  // lower_attention.cpp
  WireId project(WireId wire, int64_t width, bool bias);
  WireId multiply(WireId left, WireId right);
  WireId additive_scores(WireId queries, WireId keys, bool scaled);
  std::optional<WireId> by_heads(WireId wire, const Attending& attending, int64_t heads);
  std::optional<WireId> with_masks(WireId scores, const Attending& attending);
  bool lower_attention(const Attending& attending);

  // lower_masks.cpp: what keeps elements out of a softmax.
  struct Masks;
  WireId choose_number(WireId condition, double if_true, double if_false);
  WireId mask_by(WireId scores, WireId condition, bool keeps_if_true);
  WireId mask_by_operand(WireId scores, size_t operand, bool is_truth);
  bool trace_mask(WireId wire, Integers axes, const Function& added, Masks& masks) const;
  std::optional<WireId> take_off_mask(WireId wire, Masks& masks);
  WireId softmax(WireId wire, Integers axes);
  bool only_clears_masked_elements(size_t weights, size_t mask) const;
  Property fixed_choice(size_t data) const;
  bool lower_where();

  // lower_implied_masks.cpp
  void pass_implied_mask_on(const Layer& layer);
  WireId implied_mask_of_layer(size_t input) const;
  bool lower_masked_mean();

  // lower_elementwise.cpp: steps that work element by element.
  WireId apply(WireId wire, const Affine& affine);
  WireId weigh(WireId wire, Integers axes, bool scales, std::optional<double> epsilon = std::nullopt);
  std::pair<WireId, Wire> without_last_affine(WireId wire);
  WireId add_activation(WireId wire, Curve curve);
  std::optional<Curve> curve_of(const Map& map, const Step& step);
  bool lower_map(const Map& map);
  void lower_quantize();
  bool lower_elementwise(const Elementwise& elementwise);
  WireId with_constant(const std::string& function, WireId wire, ValueId constant, bool constant_first);
  WireId combine(const std::string& function, WireId left, WireId right, size_t rank);
  bool merge_chained_sums(const std::vector<int>& uses);
  void move_scalings_into_curves(const std::vector<int>& uses);

  // lower_formula.cpp: activations and normalizations that are written out in small steps.
  struct Formula;
  std::optional<Formula> formula_ending_here(int meetings);
  bool add_term(Formula& formula, ValueId value, const std::unordered_map<ValueId, size_t>& terms);
  bool lower_formula();

  const Inference& inference_;
  const Model& model_;
  bool opens_bodies_;
  bool rewrites_;
  std::stop_token stop_;
  CanonicalGraph canonical_;
  std::vector<WireId> wires_;  // by value; kNoWire for constants and sizes
  std::vector<Made> made_;     // by value
  std::vector<bool> opened_;   // by graph
  std::unordered_map<std::string, WireId> earlier_steps_;
  Frames rolled_states_;
  std::deque<ValueId> recent_values_;
  std::unordered_map<ValueId, WireId> implied_masks_;  // the tokens whose zeros are masked in a value
  size_t step_count_ = 0;
  std::vector<Stated> stated_;    // by layer
  std::vector<LayerId> lowered_;  // each after the layers inside it
  bool in_open_body_ = false;     // of a loop, or of a branch that may go either way

  // The step at hand.
  const Step* step_ = nullptr;
  LayerId step_layer_ = kNoLayer;
  LayerId layer_ = kNoLayer;  // in the main graph
};

// Whether every element is known.
bool is_folded(const Tensor& tensor);
// The affine map that a Map is, if it is one.
std::optional<Affine> affine_of(const Map& map);
// The axes of a tensor of this rank along which weights of these sizes vary.
Integers varying_axes(const Integers& weights, size_t rank);
// Whether a step hands on its first operand's values, but for rounding.
bool passes_values(const Operation& operation, const Tensor& input, const Tensor& output);

}  // namespace shapescope::diff
