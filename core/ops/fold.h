#pragma once

#include "core/dim/condition.h"
#include "core/tensor/scalar.h"

// Arithmetic on the elements of small tensors. Numbers follow the element type; symbols stay exact or become unknown.
// An element that depends on the data gives another that does.
namespace shapescope {

// `type` is that of the operands.
Scalar fold_unary(std::string_view function, const Scalar& a, ElementType type);
Scalar fold_binary(std::string_view function, const Scalar& a, const Scalar& b, ElementType type);
Scalar fold_choice(const Scalar& condition, const Scalar& a, const Scalar& b, ElementType type);
Scalar fold_cast(const Scalar& a, ElementType to);

// An element that follows from the sizes, but not in a way that we can write down.
Scalar beyond_us(ElementType type);

bool gives_bool(std::string_view function);

// Whether float32 holds this value's products with sizes exactly.
bool is_dyadic(const Scalar& scalar);

// 1 where a >= b, else 0.
Dim indicator_at_least(const Dim& a, const Dim& b);

}  // namespace shapescope
