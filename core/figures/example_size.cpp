#include "core/figures/example_size.h"

#include "core/graph/example_sizes.h"

namespace shapescope::figures {

std::optional<int64_t> example_size(const Inference& inference, AxisRef axis) {
  if (!inference.has_axis(axis)) return std::nullopt;
  const std::optional<int64_t> size = example_number(inference, inference.size(axis));
  return size > 0 ? size : std::nullopt;
}

std::optional<Integers> example_shape(const Inference& inference, ValueId value) {
  if (value == kNoValue || !inference.tensor(value).shape) return std::nullopt;
  Integers sizes;
  for (int32_t axis = 0; inference.has_axis({value, axis}); ++axis) {
    const std::optional<int64_t> size = example_size(inference, {value, axis});
    if (!size) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

}  // namespace shapescope::figures
