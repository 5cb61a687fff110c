#pragma once

#include "core/ops/derivation.h"
#include "core/ops/kinds.h"

// Carries the values of small tensors through the operations that index. Each takes the finished output of a rule
// whose operands are the data, the indices and, for a scatter, the updates.
namespace shapescope {

void fold_gather(Derivation& why, Output& out, size_t axis, size_t batch_axes);
void fold_gather_elements(Derivation& why, Output& out, size_t axis);
void fold_gather_nd(Derivation& why, Output& out, size_t batch_axes);

void fold_scatter_elements(Derivation& why, Output& out, size_t axis, const OpenKind<ScatterReduction>& reduction);
void fold_scatter_nd(Derivation& why, Output& out, const OpenKind<ScatterReduction>& reduction);

}  // namespace shapescope
