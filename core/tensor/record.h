#pragma once

#include "core/dim/condition.h"
#include "core/tensor/tensor.h"

// What shape rules leave behind besides their outputs.
namespace shapescope {

struct RoleMark {
  AxisRef axis;
  AxisRole role;
};

// `factor` multiply-adds for each element of `per_element_of`, or in all if that is kNoValue.
struct Work {
  Dim factor;
  ValueId per_element_of = kNoValue;
};

// Weights that a layer must have, where the file gives only its configuration.
struct ImpliedWeight {
  std::string_view name;
  Shape shape;
};

// Kept for every layer, in the order the layers ran. Nothing here needs a string to be built.
struct Record {
  std::vector<Link> links;
  std::vector<WindowSpan> windows;
  std::vector<RoleMark> roles;
  std::vector<Work> work;
  std::vector<ImpliedWeight> weights;
  std::vector<ValueId> settings;  // operands that steer a rule, or that it overrides, and so are no weights
};

// One line of a rule's arithmetic: "axis 2: (n + p - k) // s + 1 = (31 + 0 - 2) // 2 + 1 = 15".
struct Calculation {
  std::string label;
  std::string formula;  // with letters, or in words where there is no arithmetic
  std::string numbers;  // the formula with its letters filled in; may be empty
  std::string result;
  std::string legend;  // "n: input size, k: kernel"; may be empty
  AxisRef axis;        // the output axis that it gives, if any
};

struct Demand {
  std::string text;
  Truth holds;  // kUnknown: only for some sizes
};

// Built only for a layer that is being explained.
struct Narration {
  std::vector<Calculation> calculations;
  std::vector<Demand> demands;
};

}  // namespace shapescope
