#pragma once

#include "core/dim/constraints.h"

// Turns what a subgraph needs if it runs into what the layer around it needs.
namespace shapescope {

class Derivation;

// The subgraph runs unless `skipped` holds. Returns false if no sizes will do.
bool require_unless(Derivation& why, const Condition& skipped, const std::vector<Condition>& needs);

// The data choose one of two branches, so at least one must work. Returns false if neither can.
bool require_either(Derivation& why, const std::vector<Condition>& first, const std::vector<Condition>& second);

// Nothing tells whether the subgraph runs, so its needs are only reported.
void leave_needs_unchecked(Derivation& why, Unchecked::Cause cause, const std::vector<Condition>& needs);

}  // namespace shapescope
