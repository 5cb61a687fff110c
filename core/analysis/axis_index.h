#pragma once

#include "core/graph/inference.h"

namespace shapescope {

// Numbers every axis of every tensor, so that analyses can keep their findings in flat lists.
class AxisIndex {
 public:
  explicit AxisIndex(const Inference& inference) : first_(inference.tensors.size() + 1) {
    for (ValueId value = 0; value < std::ssize(inference.tensors); ++value) {
      const std::optional<Shape>& shape = inference.tensor(value).shape;
      first_[value + 1] = first_[value] + (shape ? shape->size() : 0);
    }
  }

  size_t size() const { return first_.back(); }
  size_t rank(ValueId value) const { return first_[value + 1] - first_[value]; }
  // A failed layer may leave links to axes that it never made.
  bool has(AxisRef axis) const { return axis.value != kNoValue && static_cast<size_t>(axis.axis) < rank(axis.value); }
  bool has(const Link& link) const { return has(link.from) && has(link.to); }
  size_t operator[](AxisRef axis) const { return first_[axis.value] + axis.axis; }

 private:
  std::vector<uint32_t> first_;
};

}  // namespace shapescope
