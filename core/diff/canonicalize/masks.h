#pragma once

#include "core/diff/canonicalize/current_step.h"

// A mask reaches a softmax as a choice, or as a huge negative number that is added. Either becomes a node that reads
// the scores and the tensor that the mask was made from. A constant mask becomes a property of the softmax.
namespace shapescope::diff {

// Leaves out the scores where the condition is false, or where it is true.
WireId mask_by(GraphBuilder& builder, WireId scores, WireId condition, bool keeps_if_true);

// Unless `is_truth` or its type says so, the operand is added.
WireId mask_by_operand(CurrentStep& step, WireId scores, size_t operand, bool is_truth);

// It takes the masks off its scores, and puts them back in one spelling.
WireId add_softmax(GraphBuilder& builder, WireId wire, Integers axes);

// Whether the step clears the masked elements of a softmax, or the masked steps of the attention that it belongs to.
bool only_clears_masked_elements(const CurrentStep& step, size_t weights, size_t mask);

// A choice may be a mask, a product with its condition, or nothing at all.
bool canonicalize_where(CurrentStep& step);

}  // namespace shapescope::diff
