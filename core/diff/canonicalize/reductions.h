#pragma once

#include "core/diff/canonicalize/current_step.h"
#include "core/ops/elementwise.h"
#include "core/ops/reduce.h"

// Reductions, and other work along an axis.
namespace shapescope::diff {

// Nothing if they are not known.
std::optional<Integers> reduced_axes(const Context& context, const Reduce& reduction, const Step& step);

// The reduced axes stay, at size 1. Two reductions of one kind in a row become one.
WireId add_reduction(GraphBuilder& builder, WireId wire, const OpenKind<ReduceFunction>& function, Integers axes);

bool canonicalize_reduce(CurrentStep& step, const Reduce& reduction);

bool canonicalize_along_axis(CurrentStep& step, const AlongAxis& along);

}  // namespace shapescope::diff
