// The operations of an ML Program that work element by element, along one axis, or by reduction.
#include <array>

#include "core/formats/coreml/idioms.h"
#include "core/formats/coreml/program_operation.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"

namespace shapescope::coreml {
namespace {

void map_op(ProgramOperation& op) { op.finish(Map{kind_named<Unary>(op.function())}); }

void map_with_constants_op(ProgramOperation& op) {
  op.finish(Map{kind_named<Unary>(op.function()), op.real("alpha"), op.real("beta")});
}

void cast_op(ProgramOperation& op) { op.finish(Cast{op.stored_output().type}); }

void linear_activation_op(ProgramOperation& op) { op.finish(affine(op.real("alpha", 1), op.real("beta"))); }

void threshold_op(ProgramOperation& op) {
  op.finish(Elementwise{Binary::kMax}, {op.operand("x"), op.operand("alpha")});
}

void gelu_op(ProgramOperation& op) { finish_gelu(op, op.operand("x"), op.text("mode")); }

void clamped_relu_op(ProgramOperation& op) {
  finish_clamped_relu(op, op.operand("x"), op.real("alpha"), op.real("beta"));
}

// A vector with one value for each channel, lined up with axis 1 of x.
ValueId along_channels(ProgramOperation& op, std::string_view name) {
  const size_t rank = op.stored_sizes("x").size();
  const ValueId vector = op.operand(name);
  return rank > 2 ? op.step(Unsqueeze{last_axes(rank - 2)}, {vector}) : vector;
}

void prelu_op(ProgramOperation& op) {
  op.finish(Elementwise{Binary::kPrelu, Elementwise::Broadcast::kOntoFirst},
            {op.operand("x"), along_channels(op, "alpha")});
}

void parametric_softplus_op(ProgramOperation& op) {
  const Elementwise times{Binary::kMul, Elementwise::Broadcast::kOntoFirst};
  const ValueId inner = op.step(times, {op.operand("x"), along_channels(op, "beta")});
  op.finish(times, {op.step(Map{Unary::kSoftplus}, {inner}), along_channels(op, "alpha")});
}

void softmax_op(ProgramOperation& op) { op.finish(AlongAxis{AxisFunction::kSoftmax, {op.integer("axis", -1)}}); }

void argsort_op(ProgramOperation& op) { op.finish(AlongAxis{AxisFunction::kArgSort, {op.integer("axis", -1)}}); }

void cumsum_op(ProgramOperation& op) {
  op.finish(AlongAxis{AxisFunction::kCumSum, {op.integer("axis")}, op.flag("exclusive"), op.flag("reverse")});
}

void reverse_op(ProgramOperation& op) {
  op.finish(
      AlongAxis{AxisFunction::kReverse, op.has("axes") ? op.integers("axes") : last_axes(op.stored_sizes("x").size())});
}

void binary_op(ProgramOperation& op) {
  op.finish(Elementwise{kind_named<Binary>(op.function())}, {op.operand("x"), op.operand("y")});
}

void select_op(ProgramOperation& op) {
  op.finish(Elementwise{Binary::kWhere}, {op.operand("cond"), op.operand("a"), op.operand("b")});
}

void quantize_op(ProgramOperation& op) {
  op.finish(Map{kind_named<Unary>(op.function())},
            {op.operand("input"), op.operand("scale"), op.optional_operand("zero_point")});
}

void reduction_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  // Without axes it reduces all, and with an empty list none.
  const Reduce reduce{kind_named<ReduceFunction>(op.function()), op.argument("axes", operands), op.flag("keep_dims"),
                      op.has("axes") ? Reduce::Over::kListed : Reduce::Over::kListedOrAll};
  op.finish(reduce, operands);
}

void arg_reduction_op(ProgramOperation& op) {
  op.finish(Reduce{kind_named<ReduceFunction>(op.function()), {op.integer("axis", -1)}, op.flag("keep_dims")});
}

void top_k_op(ProgramOperation& op) {
  ValueIds operands{op.operand("x")};
  const TopK top{op.argument("k", operands, {1}), op.integer("axis", -1)};
  op.finish(top, operands);
}

constexpr auto kElementwiseOperations = std::to_array<OperationRow>({
    {"abs", map_op, "abs"},
    {"acos", map_op, "acos"},
    {"add", binary_op, "add"},
    {"argsort", argsort_op},
    {"asin", map_op, "asin"},
    {"atan", map_op, "atan"},
    {"atanh", map_op, "atanh"},
    {"cast", cast_op},
    {"ceil", map_op, "ceil"},
    {"clamped_relu", clamped_relu_op},
    {"clip", map_with_constants_op, "clip"},
    {"cos", map_op, "cos"},
    {"cosh", map_op, "cosh"},
    {"cumsum", cumsum_op},
    {"dequantize", quantize_op, "dequantize"},
    {"elu", map_with_constants_op, "elu"},
    {"equal", binary_op, "equal"},
    {"erf", map_op, "erf"},
    {"exp", map_op, "exp"},
    {"exp2", map_op, "exp2"},
    {"floor", map_op, "floor"},
    {"floor_div", binary_op, "floor_div"},
    {"gelu", gelu_op},
    {"greater", binary_op, "greater"},
    {"greater_equal", binary_op, "greater_or_equal"},
    {"identity", map_op, "identity"},
    {"inverse", map_op, "reciprocal"},
    {"leaky_relu", map_with_constants_op, "leaky_relu"},
    {"less", binary_op, "less"},
    {"less_equal", binary_op, "less_or_equal"},
    {"linear_activation", linear_activation_op},
    {"log", map_op, "log"},
    {"logical_and", binary_op, "and"},
    {"logical_not", map_op, "not"},
    {"logical_or", binary_op, "or"},
    {"logical_xor", binary_op, "xor"},
    {"maximum", binary_op, "max"},
    {"minimum", binary_op, "min"},
    {"mod", binary_op, "mod"},
    {"mul", binary_op, "mul"},
    {"not_equal", binary_op, "not_equal"},
    {"pow", binary_op, "pow"},
    {"prelu", prelu_op},
    {"quantize", quantize_op, "quantize"},
    {"real_div", binary_op, "div"},
    {"reduce_argmax", arg_reduction_op, "arg_max"},
    {"reduce_argmin", arg_reduction_op, "arg_min"},
    {"reduce_l1_norm", reduction_op, "l1"},
    {"reduce_l2_norm", reduction_op, "l2"},
    {"reduce_log_sum", reduction_op, "log_sum"},
    {"reduce_log_sum_exp", reduction_op, "log_sum_exp"},
    {"reduce_max", reduction_op, "max"},
    {"reduce_mean", reduction_op, "mean"},
    {"reduce_min", reduction_op, "min"},
    {"reduce_prod", reduction_op, "prod"},
    {"reduce_sum", reduction_op, "sum"},
    {"reduce_sum_square", reduction_op, "sum_square"},
    {"relu", map_op, "relu"},
    {"relu6", map_op, "relu6"},
    {"reverse", reverse_op},
    {"round", map_op, "round"},
    {"rsqrt", map_op, "rsqrt"},
    {"scaled_tanh", map_with_constants_op, "scaled_tanh"},
    {"select", select_op},
    {"sigmoid", map_op, "sigmoid"},
    {"sigmoid_hard", map_with_constants_op, "hard_sigmoid"},
    {"sign", map_op, "sign"},
    {"silu", map_op, "silu"},
    {"sin", map_op, "sin"},
    {"sinh", map_op, "sinh"},
    {"softmax", softmax_op},
    {"softplus", map_op, "softplus"},
    {"softplus_parametric", parametric_softplus_op},
    {"softsign", map_op, "softsign"},
    {"sqrt", map_op, "sqrt"},
    {"square", map_op, "square"},
    {"sub", binary_op, "sub"},
    {"tan", map_op, "tan"},
    {"tanh", map_op, "tanh"},
    {"threshold", threshold_op},
    {"thresholded_relu", map_with_constants_op, "thresholded_relu"},
    {"topk", top_k_op},
});

}  // namespace

OperationTable elementwise_operations() { return kElementwiseOperations; }

}  // namespace shapescope::coreml
