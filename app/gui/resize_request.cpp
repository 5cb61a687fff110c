#include "app/gui/resize_request.h"

#include "core/ops/resize.h"

namespace shapescope::gui {
namespace {

// The height and width of an image; 0 where they are not numbers.
std::pair<int64_t, int64_t> image_sides(const Inference& inference, const AxisRoles& all_roles, ValueId value) {
  const std::span<const AxisRole> roles = all_roles.of(value);
  std::vector<int64_t> sides;
  for (int32_t axis = 0; axis < std::ssize(roles); ++axis) {
    if (roles[axis] == AxisRole::kSpace) sides.push_back(inference.size({value, axis}).constant().value_or(0));
  }
  return sides.size() == 2 ? std::pair(sides[0], sides[1]) : std::pair<int64_t, int64_t>();
}

}  // namespace

const Step* resize_step_of(const Layer& layer) {
  const auto connected = [](const ValueIds& values) { return !values.empty() && values[0] != kNoValue; };
  for (const Step& step : layer.steps) {
    if (step.operation.as<Resize>() != nullptr && connected(step.inputs) && connected(step.outputs)) return &step;
  }
  return nullptr;
}

const std::string& preset_of(const Step& resize_step) { return resize_step.operation.as<Resize>()->preset; }

void add_resize_layer(OpenResizeLayers& request, std::string label, const Inference& inference, const AxisRoles& roles,
                      const Step& resize_step) {
  request.layers.push_back({std::move(label), preset_of(resize_step)});
  if (request.input_width != 0 && request.input_height != 0) return;
  std::tie(request.input_height, request.input_width) = image_sides(inference, roles, resize_step.inputs[0]);
  std::tie(request.output_height, request.output_width) = image_sides(inference, roles, resize_step.outputs[0]);
}

}  // namespace shapescope::gui
