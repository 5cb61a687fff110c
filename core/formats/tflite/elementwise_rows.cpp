// Operators that work element by element, or along axes.
#include <array>
#include <set>

#include "core/formats/tflite/node.h"
#include "core/formats/tflite/rules.h"
#include "core/ops/elementwise.h"
#include "core/ops/pattern.h"
#include "core/ops/reduce.h"
#include "core/support/limits.h"

namespace shapescope::tflite {

void read_map(const FileOperator& node) { node.emit(Map{kind_named<Unary>(node.function)}); }

void read_elementwise(const FileOperator& node) {
  node.emit_activated(Elementwise{kind_named<Binary>(node.function)}, node.inputs);
}

void read_cast(const FileOperator& node) {
  const ValueId result = node.output(0);
  node.emit(Cast{result == kNoValue ? ElementType::kUnknown : node.builder.value(result).type}, node.pick({0}));
}

namespace {

template <int kLeast, int kGreatest>
void read_clip(const FileOperator& node) {
  node.emit(Map{Unary::kClip, kLeast, kGreatest}, node.pick({0}));
}

// A small constant has its true values already: a float16 scale, say, which a size may be multiplied by.
void read_dequantize(const FileOperator& node) {
  node.stored_elements(node.input(0)).empty() ? read_map(node) : read_cast(node);
}

void read_leaky_relu(const FileOperator& node) { node.emit(Map{Unary::kLeakyRelu, node.options.real("alpha")}); }

void read_elu(const FileOperator& node) { node.emit(Map{Unary::kElu, 1}); }

void read_gelu(const FileOperator& node) {
  node.emit(Map{node.options.flag("approximate") ? Unary::kGeluTanh : Unary::kGelu});
}

void read_add_n(const FileOperator& node) { node.emit(Elementwise{Binary::kAdd, Elementwise::Broadcast::kNone}); }

// A condition of one axis picks whole rows, where broadcasting would line it up with the last axis.
void read_select(const FileOperator& node) {
  const auto rank_of = [&](size_t index) { return node.stored_sizes(node.input(index)).value_or(Integers{}).size(); };
  if (rank_of(0) == 1 && rank_of(1) > 1) {
    node.emit(Pattern{
        .function = "select_rows", .signature = "[n], [n, ...], [n, ...] -> [n, ...]", .group = Family::kArithmetic});
  } else {
    // Unlike SELECT_V2, it stretches nothing but a scalar.
    const bool alike = rank_of(0) > 0 && rank_of(0) == rank_of(1) && rank_of(1) == rank_of(2);
    if (alike) node.demand("[...], [...], [...]");
    node.emit(Elementwise{Binary::kWhere});
  }
}

void read_bitcast(const FileOperator& node) {
  const auto bits = [&](ValueId id) {
    if (id == kNoValue) return 8;
    const Value& value = node.builder.value(id);
    return std::max(bits_of(value.constant   ? value.constant->type
                            : value.declared ? value.declared->type
                                             : value.type),
                    1);
  };
  const int from = bits(node.input(0));
  const int to = bits(node.output(0));
  std::string signature = "[...] -> [...]";
  if (from > to) signature = fmt::format("[...] -> [..., {}]", from / to);
  if (from < to) signature = fmt::format("[..., {}] -> [...]", to / from);
  node.emit(Pattern{.function = "bitcast", .signature = signature, .group = Family::kArithmetic});
}

void read_softmax(const FileOperator& node) {
  const double beta = node.options.real("beta");
  node.emit(AlongAxis{AxisFunction::kSoftmax},
            {beta == 1 ? node.input(0) : node.inner(Map{Unary::kAffine, beta}, node.pick({0}))});
}

void read_log_softmax(const FileOperator& node) { node.emit(AlongAxis{AxisFunction::kLogSoftmax}); }

void read_along_axis(const FileOperator& node) {
  node.emit(AlongAxis{kind_named<AxisFunction>(node.function), Argument::operand(1),
                      node.options.integer("exclusive") != 0, node.options.integer("reverse") != 0});
}

void read_reverse_sequence(const FileOperator& node) {
  std::string before_batch;
  for (int64_t axis = 0; axis < std::min<int64_t>(node.options.integer("batch_dim"), kMaxRank); ++axis)
    before_batch += "_, ";
  node.demand(fmt::format("[{}batch, ...], [batch]", before_batch));
  node.emit(AlongAxis{AxisFunction::kReverseSequence, {node.options.integer("seq_dim")}});
}

void read_l2_normalization(const FileOperator& node) {
  node.emit_activated(Normalize{.function = NormFunction::kL2, .axis = -1, .axes = {-1}}, node.inputs);
}

void read_response_normalization(const FileOperator& node) {
  const Options& options = node.options;
  node.emit(Normalize{.function = NormFunction::kLrn,
                      .axis = 3,
                      .response = {2 * options.integer("radius") + 1, options.real("alpha"), options.real("beta"),
                                   options.real("bias")}});
}

// The runtime lets an axis be listed twice.
Argument reduced_axes(const FileOperator& node) {
  const Scalars listed = node.stored_elements(node.input(1));
  const int64_t rank = std::ssize(node.stored_sizes(node.input(0)).value_or(Integers{}));
  std::set<int64_t> distinct;
  for (const Scalar& element : listed) {
    const int64_t axis = element.integer().value_or(0);
    distinct.insert(axis < 0 ? axis + rank : axis);
  }
  return distinct.size() < listed.size() ? Argument(Integers(distinct.begin(), distinct.end())) : Argument::operand(1);
}

void read_reduce(const FileOperator& node) {
  node.emit(Reduce{.function = kind_named<ReduceFunction>(node.function),
                   .axes = reduced_axes(node),
                   .keep_axes = node.options.flag("keep_dims"),
                   .over = Reduce::Over::kListed});
}

void read_top_k(const FileOperator& node) { node.emit(TopK{Argument::operand(1)}); }

void read_segments(const FileOperator& node) { node.emit(Segments{std::string(node.function)}); }

constexpr auto kElementwiseRows = std::to_array<BuiltinRow>({
    {0, "ADD", read_elementwise, "add"},
    {6, "DEQUANTIZE", read_dequantize, "dequantize"},
    {8, "FLOOR", read_map, "floor"},
    {11, "L2_NORMALIZATION", read_l2_normalization},
    {13, "LOCAL_RESPONSE_NORMALIZATION", read_response_normalization},
    {14, "LOGISTIC", read_map, "sigmoid"},
    {18, "MUL", read_elementwise, "mul"},
    {19, "RELU", read_map, "relu"},
    {20, "RELU_N1_TO_1", read_clip<-1, 1>},
    {21, "RELU6", read_map, "relu6"},
    {25, "SOFTMAX", read_softmax},
    {28, "TANH", read_map, "tanh"},
    {40, "MEAN", read_reduce, "mean"},
    {41, "SUB", read_elementwise, "sub"},
    {42, "DIV", read_elementwise, "div"},
    {47, "EXP", read_map, "exp"},
    {48, "TOPK_V2", read_top_k},
    {50, "LOG_SOFTMAX", read_log_softmax},
    {53, "CAST", read_cast},
    {54, "PRELU", read_elementwise, "prelu"},
    {55, "MAXIMUM", read_elementwise, "max"},
    {56, "ARG_MAX", read_reduce, "arg_max"},
    {57, "MINIMUM", read_elementwise, "min"},
    {58, "LESS", read_elementwise, "less"},
    {59, "NEG", read_map, "neg"},
    {61, "GREATER", read_elementwise, "greater"},
    {62, "GREATER_EQUAL", read_elementwise, "greater_or_equal"},
    {63, "LESS_EQUAL", read_elementwise, "less_or_equal"},
    {64, "SELECT", read_select},
    {66, "SIN", read_map, "sin"},
    {71, "EQUAL", read_elementwise, "equal"},
    {72, "NOT_EQUAL", read_elementwise, "not_equal"},
    {73, "LOG", read_map, "log"},
    {74, "SUM", read_reduce, "sum"},
    {75, "SQRT", read_map, "sqrt"},
    {76, "RSQRT", read_map, "rsqrt"},
    {78, "POW", read_elementwise, "pow"},
    {79, "ARG_MIN", read_reduce, "arg_min"},
    {80, "FAKE_QUANT", read_map, "quantize"},
    {81, "REDUCE_PROD", read_reduce, "prod"},
    {82, "REDUCE_MAX", read_reduce, "max"},
    {84, "LOGICAL_OR", read_elementwise, "or"},
    {86, "LOGICAL_AND", read_elementwise, "and"},
    {87, "LOGICAL_NOT", read_map, "not"},
    {89, "REDUCE_MIN", read_reduce, "min"},
    {90, "FLOOR_DIV", read_elementwise, "floor_div"},
    {91, "REDUCE_ANY", read_reduce, "any"},
    {92, "SQUARE", read_map, "square"},
    {95, "FLOOR_MOD", read_elementwise, "mod"},
    {98, "LEAKY_RELU", read_leaky_relu},
    {99, "SQUARED_DIFFERENCE", read_elementwise, "squared_difference"},
    {101, "ABS", read_map, "abs"},
    {104, "CEIL", read_map, "ceil"},
    {105, "REVERSE_V2", read_along_axis, "reverse"},
    {106, "ADD_N", read_add_n},
    {108, "COS", read_map, "cos"},
    {111, "ELU", read_elu},
    {112, "REVERSE_SEQUENCE", read_reverse_sequence},
    {114, "QUANTIZE", read_map, "quantize"},
    {116, "ROUND", read_map, "round"},
    {117, "HARD_SWISH", read_map, "hard_swish"},
    {123, "SELECT_V2", read_elementwise, "where"},
    {124, "DENSIFY", read_map, "identity"},
    {125, "SEGMENT_SUM", read_segments, "sum"},
    {128, "CUMSUM", read_along_axis, "cum_sum"},
    {133, "IMAG", read_map, "imag"},
    {134, "REAL", read_map, "real"},
    {135, "COMPLEX_ABS", read_map, "abs"},
    {140, "REDUCE_ALL", read_reduce, "all"},
    {147, "BUCKETIZE", read_map, "bucketize"},
    {150, "GELU", read_gelu},
    {152, "RELU_0_TO_1", read_clip<0, 1>},
    {153, "UNSORTED_SEGMENT_PROD", read_segments, "prod"},
    {154, "UNSORTED_SEGMENT_MAX", read_segments, "max"},
    {155, "UNSORTED_SEGMENT_SUM", read_segments, "sum"},
    {156, "ATAN2", read_elementwise, "atan2"},
    {157, "UNSORTED_SEGMENT_MIN", read_segments, "min"},
    {158, "SIGN", read_map, "sign"},
    {159, "BITCAST", read_bitcast},
    {160, "BITWISE_XOR", read_elementwise, "bitwise_xor"},
    {161, "RIGHT_SHIFT", read_elementwise, "right_shift"},
});

}  // namespace

std::span<const BuiltinRow> elementwise_rows() { return kElementwiseRows; }

}  // namespace shapescope::tflite
