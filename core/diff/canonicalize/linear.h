#pragma once

#include "core/diff/canonicalize/current_step.h"

// Dense layers, matrix products and embeddings.
namespace shapescope::diff {

// How many elements of the output no operand's axis gives.
int64_t new_elements(const CanonicalNode& node, Integers sizes);

// Whether the value is a bias that is not known to be all zeros. Without a value, what the operation has `stated`.
bool has_bias(const Context& context, ValueId value, bool stated);

// A dense layer along the last axis.
WireId add_dense(GraphBuilder& builder, WireId wire, int64_t width, bool bias);

// The matrix product of two tensors whose last axes are summed over.
WireId add_product(GraphBuilder& builder, WireId left, WireId right);

// A Dense, MatMul or Einsum: a linear node if one operand is weights, and else a product.
bool canonicalize_linear(CurrentStep& step, const Operation& operation);

// An Embedding, or a Gather from a constant table.
void canonicalize_embedding(CurrentStep& step, const Operation& operation);

}  // namespace shapescope::diff
