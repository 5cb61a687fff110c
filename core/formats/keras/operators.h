#pragma once

#include "core/formats/keras/translate.h"
#include "core/ops/reshape.h"

// What the tables of operators share.
namespace shapescope::keras {

// The tensor that an operator works on, under any of the names that its first argument has.
inline ValueId subject_of(Call& call) {
  return call.operand("x|input|inputs|tensor|value|input_tensor|images|params|indices|a|array", 0);
}

// NumPy's functions work on all elements in a row where they are given no axis.
inline ValueId raveled(Call& call, ValueId value) { return call.step(Reshape{{-1}}, {value}); }

// The tensors of an operator that takes a list. A TensorFlowOpLayer has them as separate arguments.
inline ValueIds listed_operands(Call& call, size_t trailing_arguments = 0) {
  std::vector<Json> items = call.node().arguments;
  if (call.class_name() == "TensorFlowOpLayer") {
    items.resize(items.size() - std::min(items.size(), trailing_arguments));
  } else if (const Json list = call("xs|x|values|inputs", 0).required(); list.is_list() && !list.reference()) {
    items = list.items();
  }
  ValueIds operands;
  for (const Json item : items) operands.push_back(call.operand(item));
  if (operands.empty()) fail("it has no inputs");
  return operands;
}

}  // namespace shapescope::keras
