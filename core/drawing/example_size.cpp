#include "core/drawing/example_size.h"

#include <algorithm>

namespace shapescope::drawing {

std::optional<int64_t> example_size(const Inference& inference, AxisRef axis) {
  if (axis.value == kNoValue || !inference.has_axis(axis) || !inference.size(axis).is_known()) return std::nullopt;
  const std::optional<int64_t> size = evaluate(inference.size(axis), [&](const std::string& name) {
    for (const InputSymbol& symbol : inference.symbols) {
      if (symbol.name != name) continue;
      const bool leads = !symbol.axes.empty() && symbol.axes.front().axis == 0;
      const Range range = range_of(symbol.symbol);
      return std::max(range.least, std::min(leads ? 1 : kExampleSize, range.greatest));
    }
    return kExampleSize;
  });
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

}  // namespace shapescope::drawing
