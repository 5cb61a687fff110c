// Tells a layer's learned weights from its other constants.
#include "core/analysis/cost.h"
#include "core/ops/source.h"

namespace shapescope {
namespace {

bool is_stored_value(const Model& model, ValueId id) {
  const Value& value = model.values[id];
  return value.constant ||
         (value.producer != kNoLayer && model.layers[value.producer].steps[0].operation.as<Constant>());
}

bool looks_learned(const Inference& inference, ValueId id, Family family) {
  const Tensor& tensor = inference.tensor(id);
  if (!tensor.shape || tensor.shape->empty() || bits_of(tensor.type) == 0 || tensor.type == ElementType::kBool)
    return false;
  const bool has_filters =
      family == Family::kConvolution || family == Family::kLinear || family == Family::kQuantization;
  if (!is_float(tensor.type) && bits_of(tensor.type) > (has_filters ? 32 : 16)) return false;
  return family != Family::kArithmetic ||
         (!inference.model->values[id].name.empty() && !(tensor.elements && tensor.elements->size() == 1));
}

}  // namespace

std::vector<WeightInfo> weights_of(const Inference& inference, LayerId id) {
  const Model& model = *inference.model;
  const Layer& layer = model.layers[id];
  const LayerResult& result = inference.layers[id];
  std::vector<WeightInfo> weights;
  if (!layer.subgraphs.empty()) return weights;
  const std::span<const ValueId> settings = result.settings.of(inference.record.settings);
  const auto consider = [&](const ValueIds& values, Family family) {
    for (const ValueId value : values) {
      if (value == kNoValue || !is_stored_value(model, value) || !looks_learned(inference, value, family)) continue;
      if (std::ranges::count(settings, value) > 0 || std::ranges::count(weights, value, &WeightInfo::value) > 0)
        continue;
      weights.push_back(
          {model.values[value].name, inference.tensor(value).type, *inference.tensor(value).shape, value});
    }
  };
  for (const Step& step : layer.steps) consider(step.inputs, step.operation.family());
  for (const ImpliedWeight& weight : result.weights.of(inference.record.weights))
    weights.push_back({std::string(weight.name), ElementType::kUnknown, weight.shape});
  // What no step reads is a weight too, unless it is the scale of a quantized one.
  const auto is_plain = [](const WeightInfo& weight) { return weight.value != kNoValue && is_float(weight.type); };
  if (layer.inputs != layer.steps[0].inputs && std::ranges::all_of(weights, is_plain))
    consider(layer.inputs, layer.family());
  return weights;
}

}  // namespace shapescope
