#pragma once

#include <unordered_map>

#include "core/diff/canonicalize/builder.h"
#include "core/diff/canonicalize/canonicalize.h"
#include "core/diff/canonicalize/unrolled.h"

namespace shapescope::diff {

// The step that makes a value.
struct Maker {
  const Step* step = nullptr;
  LayerId layer = kNoLayer;
  size_t index = 0;  // among the layer's steps
  size_t order = 0;  // larger for a value that is made later
};

// What the passes share: the model, the graph so far, and what has become of each value.
struct Context {
  Context(const Inference& inferred, const CanonicalOptions& chosen);

  const Tensor& tensor(ValueId value) const {
    assert(value != kNoValue);
    return inference.tensor(value);
  }
  WireId wire_of(ValueId value) const { return value == kNoValue ? kNoWire : wires[value]; }
  // The value of a constant with one element. Reading one of 16 bits or fewer marks the graph as coarse.
  std::optional<double> number(ValueId value);
  // The value that every element of a constant has.
  std::optional<double> filling(ValueId value);
  // The stored constant that a value is made from.
  ValueId stored_source(ValueId value) const;
  Property constant_property(std::string name, ValueId value) const;

  const Inference& inference;
  const Model& model;
  const CanonicalOptions options;
  GraphBuilder builder;
  std::vector<WireId> wires;                          // by value; kNoWire for constants and sizes
  std::vector<Maker> made;                            // by value
  std::vector<Stated> stated;                         // by layer
  std::unordered_map<ValueId, WireId> implied_masks;  // the tokens whose zeros are masked in a value
  Frames rolled_states;  // the states of written-out cells that a recurrent node has replaced
};

// Whether every element is known.
bool is_folded(const Tensor& tensor);
// Nothing if it has no elements. A constant that is the same throughout is one number, however it is stored.
std::optional<std::string> constant_text(const Tensor& tensor);

}  // namespace shapescope::diff
