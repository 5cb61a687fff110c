#pragma once

#include "core/diff/canonicalize/current_step.h"
#include "core/ops/elementwise.h"

// Functions of one number. A scaling lies on the wire; any other becomes a curve.
namespace shapescope::diff {

// The affine map that a Map is, if it is one.
std::optional<Affine> affine_of(const Map& map);

// It takes in the scaling before it, and a curve before it with which it makes a known function.
WireId add_activation(GraphBuilder& builder, WireId wire, Curve curve);

// Nothing if the function, or a bound of a clip, is not known.
std::optional<Curve> curve_of(Context& context, const Map& map, const Step& step);

bool canonicalize_map(CurrentStep& step, const Map& map);

// A scaling that every reader of a curve sees is part of that curve. `uses` is from find_live_nodes().
void move_scalings_into_curves(CanonicalGraph& graph, const std::vector<int>& uses);

}  // namespace shapescope::diff
