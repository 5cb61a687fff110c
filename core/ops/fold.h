#pragma once

#include "core/dim/condition.h"
#include "core/ops/kinds.h"
#include "core/tensor/scalar.h"

// Arithmetic on the elements of small tensors. Numbers follow the element type; symbols stay exact or become unknown.
// An element that depends on the data gives another that does.
namespace shapescope {

// `type` is that of the operands.
Scalar fold_unary(Unary function, const Scalar& a, ElementType type);
Scalar fold_binary(Binary function, const Scalar& a, const Scalar& b, ElementType type);
Scalar fold_choice(const Scalar& condition, const Scalar& a, const Scalar& b, ElementType type);
Scalar fold_cast(const Scalar& a, ElementType to);

// An element that follows from the sizes, but not in a way that we can write down.
Scalar beyond_us(ElementType type);

bool gives_bool(Binary function);

// What a reduction applies to one element after the other; kOther if it does more than that.
Binary pairwise_function(const OpenKind<ReduceFunction>& reduction);

// Whether float32 holds this value's products with sizes exactly.
bool is_dyadic(const Scalar& scalar);

// 1 where a >= b, else 0.
Dim indicator_at_least(const Dim& a, const Dim& b);

}  // namespace shapescope
