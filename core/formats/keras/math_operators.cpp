// Reductions, products, casts and the operators that make tensors.
#include <algorithm>

#include "core/formats/keras/operators.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/linear.h"
#include "core/ops/reduce.h"
#include "core/ops/source.h"

namespace shapescope::keras {
namespace {

ValueId reduced(Call& call, std::string function) {
  ValueIds operands{subject_of(call)};
  const Argument axes = call.argument(call("axis|axes|reduction_indices", 1).json(), operands);
  return call.step(Reduce{std::move(function), axes, call("keepdims|keep_dims").flag(false)}, operands);
}

ValueIds with_type(Call& call, ValueId value, ElementType type) {
  if (type != ElementType::kUnknown) call.draft().set_type(value, type);
  return {value};
}

ElementType index_type(const Call& call) {
  const ElementType stated = element_type_of(call("output_type|out_type").json());
  return stated != ElementType::kUnknown ? stated
         : is_tensorflow_operator(call)  ? ElementType::kInt64
                                         : ElementType::kInt32;
}

ValueIds named_reduction(Call& call) { return {reduced(call, operator_key(call))}; }

ValueIds arg_reduction(Call& call) {
  const std::string function = operator_key(call).ends_with("max") ? "arg_max" : "arg_min";
  const bool first_axis = is_tensorflow_operator(call) && !call("axis|dimension", 1).given();
  if (first_axis || call("dimension").given()) {
    const Reduce reduce{function, {call("dimension").integer(0)}, false};
    return with_type(call, call.step(reduce, {subject_of(call)}), index_type(call));
  }
  return with_type(call, reduced(call, function), index_type(call));
}

ValueIds norm_operator(Call& call) { return {reduced(call, call("ord").json().number() == 1.0 ? "l1" : "l2")}; }

ValueIds running_operator(Call& call, std::string function) {
  const Setting axis = call("axis", 1);
  const bool flattens = !axis.given() && !is_tensorflow_operator(call);
  const ValueId input = flattens ? raveled(call, subject_of(call)) : subject_of(call);
  return {call.step(AlongAxis{std::move(function), {axis.integer(0)}}, {input})};
}

ValueIds sort_operator(Call& call) {
  const bool flattens = !call("axis").given() && !is_tensorflow_operator(call);
  const ValueId input = flattens ? raveled(call, subject_of(call)) : subject_of(call);
  const ValueId sorted = call.step(AlongAxis{"sort", {call("axis").integer(-1)}}, {input});
  return with_type(call, sorted, operator_key(call) == "argsort" ? ElementType::kInt32 : ElementType::kUnknown);
}

ValueIds top_k_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Argument k = call("k", 1).given() ? call.argument(call("k", 1).json(), operands) : Argument{1};
  ValueIds outputs = call.steps(TopK{k}, operands, 2);
  call.draft().set_type(outputs[1], ElementType::kInt32);
  return outputs;
}

ValueIds matmul_operator(Call& call) {
  const MatMul product{call("transpose_a|adj_x").flag(false) || call("adjoint_a").flag(false),
                       call("transpose_b|adj_y").flag(false) || call("adjoint_b").flag(false)};
  return {call.step(product, {call.operand("a|x1", 0), call.operand("b|y|x2", 1)})};
}

ValueIds einsum_operator(Call& call) {
  const std::string_view equation = call("subscripts|equation").required().text();
  ValueIds operands;
  for (const Json argument : call.node().arguments) {
    if (!argument.is_text()) operands.push_back(call.operand(argument));
  }
  return {call.step(Einsum{std::string(equation)}, std::move(operands))};
}

// Sums over the paired axes. The others remain, those of `a` first.
ValueIds contracted(Call& call, ValueId a, ValueId b, const Integers& axes_a, const Integers& axes_b) {
  if (call.rank(a) + call.rank(b) > 26) throw Untranslatable{"its inputs have too many axes"};
  if (axes_a.size() != axes_b.size()) fail("it pairs {} axes with {}", axes_a.size(), axes_b.size());
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  const std::string left = letters.substr(0, call.rank(a));
  std::string right = letters.substr(left.size(), call.rank(b));
  std::string result = left + right;
  for (size_t i = 0; i < axes_a.size(); ++i) {
    char& paired = right[call.axis_of(b, axes_b[i])];
    std::erase(result, paired);
    paired = left[call.axis_of(a, axes_a[i])];
    std::erase(result, paired);
  }
  return {call.step(Einsum{fmt::format("{},{}->{}", left, right, result)}, {a, b})};
}

ValueIds tensordot_operator(Call& call) {
  const ValueId a = call.operand("a|x1", 0);
  const ValueId b = call.operand("b|x2", 1);
  const Json axes = call("axes").json();
  if (axes.is_list())
    return contracted(call, a, b, Setting("axes", axes.at(0)).integers(), Setting("axes", axes.at(1)).integers());
  const int64_t count = call("axes").integer(2);
  if (count > call.rank(a)) fail("it sums over {} axes of a tensor of rank {}", count, call.rank(a));
  Integers last;
  Integers first;
  for (int64_t i = 0; i < count; ++i) {
    last.push_back(i - count);
    first.push_back(i);
  }
  return contracted(call, a, b, last, first);
}

ValueIds dot_operator(Call& call) {
  const ValueId a = call.operand("x1", 0);
  const ValueId b = call.operand("x2", 1);
  if (call.rank(a) == 0 || call.rank(b) == 0) return {call.step(Elementwise{"mul"}, {a, b})};
  return contracted(call, a, b, {-1}, {call.rank(b) == 1 || operator_key(call) == "inner" ? -1 : -2});
}

ValueIds clip_operator(Call& call) {
  const Setting least = call("clip_value_min|x_min", 1);
  const Setting most = call("clip_value_max|x_max", 2);
  if (least.json().number() && most.json().number()) {
    return {call.step(Map{"clip", least.real(0), most.real(0)}, {subject_of(call)})};
  }
  ValueId result = subject_of(call);
  if (least.given()) result = call.step(Elementwise{"max"}, {result, call.operand(least.json())});
  if (most.given()) result = call.step(Elementwise{"min"}, {result, call.operand(most.json())});
  return {result};
}

ValueIds where_operator(Call& call) {
  const ValueId condition = call.operand("condition", 0);
  if (!call("x|x1", 1).given()) return {call.step(NonZero{.count_first = is_tensorflow_operator(call)}, {condition})};
  return {call.step(Elementwise{"where"}, {condition, call.operand("x|x1", 1), call.operand("y|x2", 2)})};
}

ValueIds cast_operator(Call& call) {
  const Setting type = call("DstT|dtype");
  if (element_type_of(type.json()) == ElementType::kUnknown) throw Untranslatable{"its element type is not known"};
  return {call.step(Cast{element_type_of(type.json())}, {subject_of(call)})};
}

ValueIds fill_operator(Call& call) {
  ValueIds operands;
  const Argument shape =
      call.argument(call("shape|dims", is_tensorflow_operator(call) ? 0 : Call::kByNameOnly).required(), operands);
  const ElementType type = element_type_of(call("dtype").json());
  return {
      call.step(Fill{.shape = shape, .type = type == ElementType::kUnknown ? ElementType::kFloat32 : type}, operands)};
}

ValueIds fill_like_operator(Call& call) {
  const ValueId model = subject_of(call);
  // A TFOpLambda's own dtype is its policy, not the argument.
  ElementType type =
      element_type_of(is_tensorflow_operator(call) ? call.node().keywords["dtype"] : call("dtype").json());
  if (type == ElementType::kUnknown) type = call.draft().built(model).type;
  return {call.step(Fill{.shape = Argument::shape_of(0), .type = type}, {model})};
}

ValueIds range_operator(Call& call) {
  const Setting limit = call("limit|stop", 1);
  const Setting step = call("delta|step", 2);
  const auto number = [&](int64_t value) {
    return call.draft().add_literal(constant_tensor(ElementType::kInt32, {}, Scalars{Dim(value)}));
  };
  const ValueId first = call.operand("start", 0);
  return {call.step(Arange{}, {limit.given() ? first : number(0), limit.given() ? call.operand(limit.json()) : first,
                               step.given() ? call.operand(step.json()) : number(1)})};
}

ValueIds shape_operator(Call& call, ShapeOf::Gives gives) {
  const ElementType type = element_type_of(call("out_type").json());
  return with_type(call, call.step(ShapeOf{gives}, {subject_of(call)}),
                   type == ElementType::kUnknown ? ElementType::kInt32 : type);
}

constexpr auto kMathOperators = std::to_array<Row>({
    {"sum mean max min prod any all std variance median ptp nansum nanmean nanmax nanmin nanprod nanstd nanvar "
     "nanmedian",
     named_reduction},
    {"var", [](Call& call) -> ValueIds { return {reduced(call, "variance")}; }},
    {"amax", [](Call& call) -> ValueIds { return {reduced(call, "max")}; }},
    {"amin", [](Call& call) -> ValueIds { return {reduced(call, "min")}; }},
    {"average", [](Call& call) -> ValueIds { return {reduced(call, "mean")}; }},
    {"logsumexp", [](Call& call) -> ValueIds { return {reduced(call, "log_sum_exp")}; }},
    {"moments", [](Call& call) -> ValueIds { return {reduced(call, "mean"), reduced(call, "variance")}; }},
    {"countnonzero", [](Call& call) { return with_type(call, reduced(call, "count_nonzero"), index_type(call)); }},
    {"norm euclideannorm", norm_operator},
    {"argmax argmin nanargmax nanargmin", arg_reduction},
    {"cumsum nancumsum", [](Call& call) { return running_operator(call, "cum_sum"); }},
    {"cumprod nancumprod", [](Call& call) { return running_operator(call, "cum_prod"); }},
    {"sort argsort", sort_operator},
    {"topk", top_k_operator},
    {"matmul batchmatmul", matmul_operator},
    {"einsum", einsum_operator},
    {"tensordot", tensordot_operator},
    {"dot inner", dot_operator},
    {"outer",
     [](Call& call) {
       return contracted(call, raveled(call, call.operand("x1", 0)), raveled(call, call.operand("x2", 1)), {}, {});
     }},
    {"addn", [](Call& call) { return call.steps(Elementwise{"add"}, listed_operands(call), 1); }},
    {"clip clipbyvalue", clip_operator},
    {"where select", where_operator},
    {"cast saturatecast convertimagedtype", cast_operator},
    {"zeros ones fill full uniform normal truncatednormal", fill_operator},
    {"zeroslike oneslike fulllike emptylike", fill_like_operator},
    {"range arange", range_operator},
    {"shape", [](Call& call) { return shape_operator(call, ShapeOf::Gives::kSizes); }},
    {"size", [](Call& call) { return shape_operator(call, ShapeOf::Gives::kElementCount); }},
    {"rank ndim", [](Call& call) { return shape_operator(call, ShapeOf::Gives::kRank); }},
});

}  // namespace

std::span<const Row> math_operators() { return kMathOperators; }

}  // namespace shapescope::keras
