#pragma once

#include "core/graph/inference.h"

namespace shapescope {

struct AcceptedSymbol {
  std::string name;
  ValueSet values;
  bool exact = true;                // false where the values are only a bound
  std::string words;                // "H is a multiple of 16, from 16"
  std::vector<Constraint> reasons;  // the demands that narrowed it, each with its LayerId
};

struct AcceptedSizes {
  std::vector<AcceptedSymbol> symbols;  // the inputs' symbols that are not bound to a number
  std::vector<std::string> relations;   // Python conditions between symbols: "H == W"
  bool any = true;                      // false if the model fails whatever they are
};

// Reads the constraints that an inference recorded.
AcceptedSizes accepted_sizes(const Inference& inference);

// The rest of this file infers again, so keep it off the window's thread.

// The values that one axis of an input may take while all other sizes stay as bound. Axes with its symbol move with it.
// Where another size is at fault too, the other bound sizes are left open instead.
AcceptedSymbol accepted_values(const Inference& inference, AxisRef input_axis, const std::stop_token& stop = {});

struct Suggestion {
  Bindings bindings;
  std::string text;  // "H = 240, W = 240"
};

// For an inference with an error: up to two nearby choices of sizes, the smaller first, each checked to work.
std::vector<Suggestion> nearest_working_sizes(const Inference& inference, const std::stop_token& stop = {});

}  // namespace shapescope
