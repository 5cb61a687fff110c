// The operators of ai.onnx that work element by element, along one axis, or by reduction.
#include <cmath>

#include "core/formats/onnx/operators.h"
#include "core/ops/elementwise.h"
#include "core/ops/fold.h"
#include "core/ops/reduce.h"
#include "core/support/text.h"

namespace shapescope::onnx {
namespace {

Operation read_map(Node& node) { return Map{kind_named<Unary>(node.function())}; }

Operation read_test(Node& node) {
  node.set_type(0, ElementType::kBool);
  return Map{kind_named<Unary>(node.function())};
}

Operation read_sloped(Node& node) {
  return Map{kind_named<Unary>(node.function()), node.real("alpha", node.op() == "LeakyRelu" ? 0.01 : 1)};
}

Operation read_clip(Node& node) { return Map{Unary::kClip, node.real("min", -INFINITY), node.real("max", INFINITY)}; }

Operation read_dropout(Node& node) {
  if (node.opset() >= 10) node.set_type(1, ElementType::kBool);
  return Map{Unary::kDropout};
}

Operation read_elementwise(Node& node) {
  const OpenKind<Binary> function = node.op() == "Mod" && node.flag("fmod") ? Binary::kFmod
                                    : node.op() == "Sum"                    ? Binary::kAdd
                                                                            : kind_named<Binary>(node.function());
  // Before opset 7 the second operand is laid onto the first from some axis on.
  if (node.opset() >= 7 || (!node.has("axis") && node.op() != "PRelu")) return Elementwise{function};
  if (gives_bool(function.kind())) node.set_type(0, ElementType::kBool);
  return Map{kind_named<Unary>(name_of(function))};
}

Operation read_cast(Node& node) {
  // The first opsets name the type, and later ones number it.
  const std::string name = node.text("to");
  return Cast{name.empty() ? element_type_of(node.integer("to")) : element_type_named(name)};
}

Operation read_bit_cast(Node& node) {
  node.set_type(0, element_type_of(node.integer("to")));
  return signature(node, Family::kArithmetic, "[...] -> [...]");
}

Operation read_quantize(Node& node) {
  node.has_input(2) ? node.type_like(0, 2) : node.set_type(0, node.type("output_dtype", ElementType::kUint8));
  return Map{Unary::kQuantize};
}

Operation read_dequantize(Node& node) {
  node.type_like(0, 1);
  node.set_type(0, node.type("output_dtype", ElementType::kUnknown));
  return Map{Unary::kDequantize};
}

Operation read_dynamic_quantize(Node& node) {
  node.set_type(0, ElementType::kUint8);
  node.set_type(2, ElementType::kUint8);
  return signature(node, Family::kQuantization, "[...] -> [...], [], []");
}

Operation read_softmax(Node& node) {
  return AlongAxis{.function = kind_named<AxisFunction>(node.function()),
                   .axis = {node.integer("axis", node.opset() < 13 ? 1 : -1)},
                   .with_later_axes = node.opset() < 13};
}

Operation read_reduce(Node& node) {
  return Reduce{kind_named<ReduceFunction>(node.function().substr(std::string_view("reduce_").size())),
                node.argument("axes", 1), node.flag("keepdims", true),
                node.flag("noop_with_empty_axes") ? Reduce::Over::kListed : Reduce::Over::kListedOrAll};
}

constexpr OperatorRow kElementwiseOperators[] = {
    {"Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Cos Cosh Erf Exp Expm1 Floor HardSwish Identity Log Log1p "
     "Mish Neg Not Reciprocal Relu "
     "Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh",
     read_map},
    // Experiments that ONNX dropped, and that its runtime still runs.
    {"ImageScaler ParametricSoftplus Scale ScaledTanh", read_map},
    {"MemcpyFromHost MemcpyToHost", [](Node&) -> Operation { return Map{Unary::kIdentity}; }},
    {"Affine",
     [](Node& node) -> Operation { return Map{Unary::kAffine, node.real("alpha", 1), node.real("beta", 0)}; }},
    {"IsInf IsNaN RegexFullMatch", read_test},
    {"Celu Elu LeakyRelu ThresholdedRelu", read_sloped},
    {"Swish",
     [](Node& node) -> Operation {
       return node.real("alpha", 1) == 1 ? Map{Unary::kSilu} : Map{Unary::kSwish, node.real("alpha", 1)};
     }},
    {"HardSigmoid",
     [](Node& node) -> Operation { return Map{Unary::kHardSigmoid, node.real("alpha", 0.2), node.real("beta", 0.5)}; }},
    {"Gelu",
     [](Node& node) -> Operation { return Map{node.text("approximate") == "tanh" ? Unary::kGeluTanh : Unary::kGelu}; }},
    {"Clip", read_clip},
    {"Dropout", read_dropout},
    {"Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal GeGLU Greater GreaterOrEqual Less LessOrEqual Max "
     "Mean Min Mod Mul Or PRelu Pow "
     "StringConcat Sub Sum SwiGLU Where Xor",
     read_elementwise},
    {"Cast", read_cast},
    {"CastLike", [](Node&) -> Operation { return Cast{}; }},
    {"BitCast", read_bit_cast},
    {"QuantizeLinear", read_quantize},
    {"DequantizeLinear", read_dequantize},
    {"DynamicQuantizeLinear", read_dynamic_quantize},
    {"Hardmax LogSoftmax Softmax", read_softmax},
    {"CumProd CumSum",
     [](Node& node) -> Operation {
       return AlongAxis{kind_named<AxisFunction>(node.function()), Argument::operand(1), node.flag("exclusive"),
                        node.flag("reverse")};
     }},
    {"LogCumSumExp",
     [](Node& node) -> Operation {
       return AlongAxis{kind_named<AxisFunction>(node.function()), {node.integer("axis", -1)}};
     }},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     read_reduce},
    {"ArgMax ArgMin",
     [](Node& node) -> Operation {
       return Reduce{
           kind_named<ReduceFunction>(node.function()), {node.integer("axis", 0)}, node.flag("keepdims", true)};
     }},
    {"TopK", [](Node& node) -> Operation { return TopK{node.argument("k", 1), node.integer("axis", -1)}; }},
};

}  // namespace

OperatorTable elementwise_operators() { return kElementwiseOperators; }

}  // namespace shapescope::onnx
