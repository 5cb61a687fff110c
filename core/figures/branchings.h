#pragma once

#include "core/graph/model.h"

namespace shapescope::figures {

// A stretch of the main graph in which the flow from the first input parts and comes together again.
struct Branching {
  size_t first = 0;  // places in the order of execution
  size_t end = 0;
  std::string_view kind;  // "residual", "attention", "gate" or "branches"
};

// In order, and never nested. They stand in for scopes in a model whose names have none.
std::vector<Branching> find_branchings(const Model& model, const std::vector<bool>& is_static);

}  // namespace shapescope::figures
