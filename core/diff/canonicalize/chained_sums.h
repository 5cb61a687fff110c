#pragma once

#include "core/diff/canonicalize/builder.h"

// Sums whose terms may come in any order.
namespace shapescope::diff {

// (a + b) + c becomes one node, whose operands can be paired in any order. So does a product or a maximum.
bool merge_chained_sums(GraphBuilder& builder, const std::vector<int>& uses);

}  // namespace shapescope::diff
