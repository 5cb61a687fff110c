#pragma once

#include "core/graph/inference.h"

namespace shapescope {

// The input elements that one element of an axis depends on. Resizes make the figures fractional.
struct ReceptiveField {
  AxisRef input;     // the model's input axis
  int32_t axis = 0;  // of the value asked about
  double size = 1;
  double stride = 1;   // input elements between neighbours
  double start = 0;    // where the field of element 0 begins; negative in the padding
  bool whole = false;  // it sees the entire axis, whatever its size
};

class ReceptiveFields {
 public:
  explicit ReceptiveFields(const Inference& inference);

  // One for each axis that descends from an input axis over which some window slides.
  std::vector<ReceptiveField> of(ValueId value) const;

 private:
  std::vector<uint32_t> first_;
  std::vector<ReceptiveField> fields_;
};

// "7×7, stride 2×2"; empty if there are none.
std::string receptive_text(std::span<const ReceptiveField> fields);

}  // namespace shapescope
