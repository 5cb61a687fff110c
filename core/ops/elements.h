#pragma once

#include "core/ops/derivation.h"

// Walks the elements of small tensors, so that rules can carry their values along.
namespace shapescope {

bool any_has_elements(Operands operands);

// Nothing unless every element is a whole number.
std::optional<Integers> whole_numbers(const std::optional<Scalars>& elements);

// The element at an index, which is lined up from the right and broadcast. Unknown if the tensor has none.
Scalar element_at(const Tensor& tensor, std::span<const int64_t> index);

// Steps an index in row-major order; false after the last.
bool next_index(Integers& index, const Integers& sizes);

// Gives a finished output its elements, if it is small.
void fold_elements(Output& out, const std::function<Scalar(const Integers& index)>& element);

}  // namespace shapescope
