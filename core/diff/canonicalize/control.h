#pragma once

#include <functional>

#include "core/diff/canonicalize/current_step.h"

// Calls, branches and loops.
namespace shapescope::diff {

// How the pass gets at the layers inside a step.
struct Bodies {
  // Canonicalizes the layers of a graph, on behalf of a layer of the main graph.
  std::function<void(GraphId graph, LayerId shown)> visit;
  std::vector<bool> opened;  // by graph; each is visited only once
  bool inside_one = false;   // in the body of a loop, or of a branch that may go either way
};

// The body of a call, or of a branch that is certain, takes the step's place. Other bodies lie between a node that
// starts them and one that ends them. Without `opens_bodies`, such a step is one unknown node.
void canonicalize_control(CurrentStep& step, const Operation& operation, Bodies& bodies);

}  // namespace shapescope::diff
