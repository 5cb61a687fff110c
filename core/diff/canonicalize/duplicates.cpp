#include "core/diff/canonicalize/duplicates.h"

#include "core/ops/elementwise.h"

namespace shapescope::diff {

std::string key_of_step(CurrentStep& step, const Operation& operation) {
  const auto* map = operation.as<Map>();
  const Family family = operation.family();
  const bool weightless = map != nullptr ? named_curve(map->function.kind(), 1, 1).has_value()
                                         : family == Family::kPooling || family == Family::kResize ||
                                               family == Family::kReshaping || family == Family::kArithmetic;
  if (!weightless || step.outputs.size() != 1 || step.has_settings_beyond_steps()) return "";
  std::string key = fmt::format("{} {}", operation.kind().name, to_string(step.result_sizes()));
  for (const ValueId value : step.inputs) {
    if (value == kNoValue) continue;
    const Tensor& tensor = step.tensor(value);
    key += step.context.wires[value] != kNoWire               ? fmt::format(" w{}", step.context.wires[value])
           : tensor.elements && tensor.elements->size() <= 16 ? " " + setting_text(*tensor.elements)
                                                              : fmt::format(" v{}", value);
  }
  for (const Parameter& parameter : operation.parameters(step.operands())) key += ";" + parameter.value;
  for (const LayerSetting& setting : settings_of(step.context.model, step.layer))
    key += ";" + setting.name + "=" + setting.value;
  return key;
}

}  // namespace shapescope::diff
