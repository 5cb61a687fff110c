#include "core/ops/sliding.h"

namespace shapescope {

void Pool::infer(Derivation& why) const {
  why.set_type(1, ElementType::kInt64);
  if (window.kernel.empty()) why.fail("the layer gives no kernel");
  const ImageAxes axes = image_axes(why, order, window.kernel.size());
  Output out = why.output();
  for (size_t axis = 0; axis < axes.rank; ++axis) {
    const size_t i = axis - axes.first_spatial;
    if (axis < axes.first_spatial || i >= window.kernel.size()) {
      out.keep(0, axis);
      axes.mark(out, axis);
      continue;
    }
    slide(why, out, {0, axis}, window, i, window.kernel[i]);
    out.role(AxisRole::kSpace);
    if (!specified_rounding || window.padding != Padding::kExplicit) continue;
    const WindowSpan span = span_of(why, window, i, window.kernel[i]);
    const Dim specified = window_positions(why.size({0, axis}), span, span.reach(), *specified_rounding);
    if (specified != out.shape().back()) {
      why.warn(fmt::format("axis {} is {} in the runtime, but {} by the specification", axis, out.shape().back(),
                           specified));
    }
  }
  if (why.output_count() < 2) return;
  Output indices = why.output(1);
  for (const Dim& size : out.shape()) indices.add(size).because("as in the first output");
}

void Pool::fields(Fields& field) {
  field("function", function);
  window.fields(field);
  if (function == "average") field("counts_padding", counts_padding);
}

}  // namespace shapescope
