#pragma once

#include "core/analysis/receptive_field.h"
#include "core/figures/diagrams/diagram.h"

// The receptive field of a layer's output element, drawn over the model's input.
namespace shapescope::figures {

struct FieldAxis {
  ReceptiveField field;
  int64_t input = 1;  // sizes
  int64_t output = 1;

  // The first and last input element that an output element sees, padding left out.
  std::pair<int64_t, int64_t> seen_by(int64_t element) const;
  // The output element whose field is centred nearest to a place on the input.
  int64_t element_over(double position) const;
};

// The last one or two axes whose sizes are known; empty if there are none.
std::vector<FieldAxis> field_axes(const Inference& inference, ValueId value, std::span<const ReceptiveField> fields);

// For the element that the pointer picks on the output or over the input; without one, for the middle element.
Figure field_figure(std::span<const FieldAxis> axes, double width, const Palette& palette,
                    std::optional<Point> pointer);

}  // namespace shapescope::figures
