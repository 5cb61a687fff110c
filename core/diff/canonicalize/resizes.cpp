#include "core/diff/canonicalize/resizes.h"

#include <cassert>

#include "core/diff/canonicalize/spans.h"
#include "core/ops/resize.h"

namespace shapescope::diff {

void canonicalize_resize(CurrentStep& step, const Operation& operation) {
  assert(operation.as<Resize>() != nullptr);
  const Resize& resize = *operation.as<Resize>();
  const Integers from = step.input_sizes();
  const Integers to = step.result_sizes();
  const std::vector<const Tensor*> operands = step.operands();
  const Scalars scales = resize.sizes.read(operands).value_or(Scalars{}).empty()
                             ? resize.scales.read(operands).value_or(Scalars{})
                             : Scalars{};
  const Integers listed = step.integers(resize.axes).value_or(all_axes(from.size()));
  CanonicalNode node{.kind = CanonicalNode::Kind::kResize,
                     .function = "resize",
                     .layer = step.builder.layer(),
                     .operands = {step.wire(0)},
                     .resize = operation};
  for (size_t i = 0; i < listed.size(); ++i) {
    const int64_t axis = (listed[i] + std::ssize(from)) % std::ssize(from);
    node.spans.push_back({.axis = axis,
                          .from = from[axis],
                          .to = to[axis],
                          .scale = i < scales.size() ? scales[i].number().value_or(0) : 0});
  }
  step.give(add_spanning(step.builder, std::move(node)));
}

WireId add_enlargement(GraphBuilder& builder, WireId wire, int64_t axis, int64_t count) {
  return add_spanning(builder, {.kind = CanonicalNode::Kind::kResize,
                                .function = "resize",
                                .layer = builder.layer(),
                                .operands = {wire},
                                .spans = {{.axis = axis, .from = builder.known_sizes(wire)[axis], .to = count}},
                                .resize = Resize{.coordinates = ResizeCoordinates::kAsymmetric,
                                                 .nearest_rounding = NearestRounding::kFloor}});
}

}  // namespace shapescope::diff
