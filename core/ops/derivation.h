#pragma once

#include "core/dim/constraints.h"
#include "core/ops/operation.h"
#include "core/tensor/record.h"

namespace shapescope {

class SubgraphRunner;

// Ends a rule whose layer cannot work. `axes` are those at fault; blame follows them upstream.
struct ShapeFailure {
  std::string message;
  std::vector<AxisRef> axes;
  bool starts_with_verb = false;  // it goes on from the layer's name, with no colon: "Concat joins 30 and 31"
};

// Ends a rule that knows too little to go on. Its outputs keep their types, and have unknown ranks.
struct TooLittleKnown {};

// An axis of one of the rule's operands.
struct At {
  size_t operand;
  size_t axis;
};

// A letter of a formula.
struct Letter {
  std::string_view name;
  Dim value;
  std::string_view meaning = {};
};

// What the elements of a tensor follow from. The later outweighs the earlier.
enum class Provenance : uint8_t { kStored, kSizes, kData };

// No element of an integer tensor lies outside these.
struct IndexBounds {
  Dim least;
  Dim greatest;
  bool attained = true;      // both occur, unless the tensor is empty
  bool consecutive = false;  // the elements count up by 1, in row-major order
};

// What the inference can tell a rule of how its operands came about.
class OperandHistory {
 public:
  virtual ~OperandHistory() = default;
  virtual Provenance provenance(ValueId value) const = 0;
  // With a coordinate, of the elements at that place of the last axis.
  virtual std::optional<IndexBounds> index_bounds(ValueId value, std::optional<int64_t> coordinate) const = 0;
};

// Builds one output's shape from left to right. The calls after add() describe the axis just added.
class Output {
 public:
  Output& keep(size_t operand, size_t axis);
  // Axes first to end - 1.
  Output& keep(size_t operand, size_t first, size_t end);
  Output& keep_all(size_t operand);

  Output& add(Dim size);
  // A size that an argument gives. If its value is unknown, it is a new symbol for a size that depends on the data.
  Output& add(const Scalar& size, std::string_view what);
  Output& from(At source, LinkKind kind);
  Output& from(const Scalar& size);
  Output& through(At source, const WindowSpan& window, LinkKind kind = LinkKind::kWindow);
  Output& role(AxisRole role);
  Output& because(std::string_view words);
  Output& formula(std::string_view formula, std::span<const Letter> letters);
  Output& formula(std::string_view text, std::initializer_list<Letter> letters) {
    return formula(text, std::span(letters.begin(), letters.size()));
  }

  const Shape& shape() const { return *tensor_->shape; }
  // Folded values; dropped unless their number fits the finished shape.
  void set_elements(Scalars elements);
  // The operand's values, in the same order.
  void pass_values(size_t operand);
  Tensor& tensor() { return *tensor_; }

 private:
  friend class Derivation;
  Output(Derivation& why, Tensor& tensor, ValueId id) : why_(&why), tensor_(&tensor), id_(id) {}
  AxisRef last() const { return {id_, static_cast<int32_t>(shape().size()) - 1}; }
  void link(AxisRef source, LinkKind kind, int32_t window = -1);
  Calculation* line();

  Derivation* why_;
  Tensor* tensor_;
  ValueId id_;
};

// All that a shape rule sees, and where it shows its work.
class Derivation {
 public:
  struct Context {
    Constraints& constraints;
    Record& record;
    std::vector<std::string>& warnings;
    SubgraphRunner* subgraphs = nullptr;
    Narration* narration = nullptr;
    int owner = 0;
    bool certain = true;                      // false where the rule may never run, so that its demands teach nothing
    std::vector<Condition>* needs = nullptr;  // takes those demands, for the branch or loop that decides if it runs
    const OperandHistory* history = nullptr;  // without it, any operand may hold data
    bool runs_subgraphs = false;              // which may read data that are none of its operands
  };

  Derivation(const Context& context, Operands inputs, std::span<const ValueId> input_ids, std::span<Tensor> outputs,
             std::span<const ValueId> output_ids);

  Operands operands() const { return inputs_; }
  size_t input_count() const { return inputs_.size(); }
  size_t output_count() const { return outputs_.size(); }
  bool has(size_t operand) const { return operand < inputs_.size() && inputs_[operand] != nullptr; }
  // Fails if the operand is left out.
  const Tensor& input(size_t operand) const;
  // Ends the rule if the rank is unknown.
  const Shape& shape(size_t operand) const;
  // Fails on another rank. An unknown rank is taken to be this one.
  const Shape& shape(size_t operand, size_t rank);
  const Shape& shape_of_at_least(size_t operand, size_t rank) const;
  const Dim& size(At at) const { return shape(at.operand)[at.axis]; }
  AxisRef ref(At at) const { return {input_ids_[at.operand], static_cast<int32_t>(at.axis)}; }

  // Counts a negative axis from the end, and fails outside the rank.
  size_t axis(int64_t axis, size_t rank) const;
  // Also fails on repeats.
  std::vector<size_t> axes(const Integers& list, size_t rank) const;

  bool given(const Argument& argument) const { return argument.given(inputs_); }
  std::optional<Scalars> try_scalars(const Argument& argument);
  // Nothing unless all are numbers.
  std::optional<Integers> try_integers(const Argument& argument);
  // These fail if the argument is absent, and end the rule where the two above give nothing.
  Scalars scalars(const Argument& argument, std::string_view what);
  Integers integers(const Argument& argument, std::string_view what);
  // The only element; it may be unknown.
  Scalar scalar(const Argument& argument, std::string_view what);

  // Starts an output as a scalar. Its type is operand 0's unless set. Outputs that the layer lacks are discarded.
  Output output(size_t index = 0);
  // Call it first, so that it holds even if the rule ends early.
  void set_type(size_t index, ElementType type);
  void set_output(size_t index, Tensor tensor);
  void unknown_sizes(size_t index, size_t rank);

  // Proves the condition, fails with the message, or records it as a constraint on the symbols.
  template <typename... Args>
  void require(const Condition& condition, fmt::format_string<Args...> message, Args&&... args) {
    if (!accepts(condition)) fail_with(fmt::format(message, std::forward<Args>(args)...), {});
  }
  template <typename... Args>
  void require(At culprit, const Condition& condition, fmt::format_string<Args...> message, Args&&... args) {
    if (!accepts(condition)) fail_with(fmt::format(message, std::forward<Args>(args)...), {ref(culprit)});
  }
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    fail_with(fmt::format(message, std::forward<Args>(args)...), {});
  }
  // As require(), but leaves the failure to the caller.
  bool accepts(const Condition& condition) { return (condition.always && !narrating()) || weigh(condition); }
  // Requires a condition on two axes. The message is "VERB 30 and 31", with both shapes.
  void require_pair(At a, At b, const Condition& condition, std::string_view verb);
  // Requires two axes to be equal, and returns the plainer of the two expressions.
  Dim same(At a, At b, std::string_view verb);
  // Whether it follows from what is known. It requires nothing.
  bool holds(const Condition& condition) { return context_.constraints.remainder(condition).always; }
  // Says that the layer may need more than it has required, so that no answer about sizes is called exact.
  void leave_unchecked(Unchecked::Cause cause, Condition condition = {}) {
    context_.constraints.leave_unchecked({cause, context_.owner, std::move(condition)});
  }
  Provenance provenance(size_t operand) const;
  std::optional<IndexBounds> index_bounds(size_t operand, std::optional<int64_t> coordinate = {}) const;
  void warn(std::string message) { context_.warnings.push_back(std::move(message)); }

  // Shows an intermediate result, and returns it.
  Dim step(std::string_view label, Dim value, std::string_view formula, std::initializer_list<Letter> letters);
  void step(std::string_view label, std::string_view result);
  // A size that the operands' elements decide. It is merely unknown if they all follow from sizes and constants.
  Dim data_size(Range range = {});
  void role(At at, AxisRole role) { context_.record.roles.push_back({ref(at), role}); }

  void multiply_adds(Dim total) { context_.record.work.push_back({std::move(total)}); }
  void multiply_adds_per_output(Dim each);
  // `name` must be a literal.
  void implied_weight(std::string_view name, Shape shape) {
    context_.record.weights.push_back({name, std::move(shape)});
  }
  // Those of all layers so far, for a rule that restates its own in the shapes that its format stores.
  std::vector<ImpliedWeight>& implied_weights() { return context_.record.weights; }
  void not_a_weight(size_t operand);

  bool narrating() const { return context_.narration != nullptr; }
  SubgraphRunner& subgraphs() const { return *context_.subgraphs; }

 private:
  friend class Output;
  bool weigh(const Condition& condition);
  [[noreturn]] static void fail_with(std::string message, std::vector<AxisRef> axes);
  std::string operand_name(size_t operand) const;

  Context context_;
  Operands inputs_;
  std::span<const ValueId> input_ids_;
  std::span<Tensor> outputs_;
  std::span<const ValueId> output_ids_;
  std::vector<std::unique_ptr<Tensor>> assumed_;  // stand-ins for operands of unknown rank, by operand
  Tensor discarded_;
};

}  // namespace shapescope
