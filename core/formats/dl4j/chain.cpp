#include "core/formats/dl4j/chain.h"

#include <utility>

#include "core/ops/elementwise.h"
#include "core/ops/source.h"

namespace shapescope::dl4j {

void Chain::describe(ValueId value) {
  builder_.value(value).note = short_text(type);
  // The root's dataType holds for every activation.
  builder_.value(value).type_source = batch_source_;
}

ValueId Chain::result() {
  if (std::exchange(last_lacks_output_, false)) {
    result_ = builder_.add_value();
    describe(result_);
    steps_.back().outputs = {result_};
  }
  return result_;
}

Step& Chain::then(Operation operation, const ValueIds& further_operands) {
  constexpr size_t kMostSteps = 1000;
  if (steps_.size() == kMostSteps) fail("a layer has more than the limit of {} steps", kMostSteps);
  ValueIds operands = {result()};
  operands.insert(operands.end(), further_operands.begin(), further_operands.end());
  last_lacks_output_ = true;
  return steps_.emplace_back(Step{.operation = std::move(operation), .inputs = std::move(operands)});
}

void Chain::add_weights(std::vector<ImpliedWeight> weights) {
  then(FurtherWeights{std::move(weights)});
  last_lacks_output_ = false;
}

ValueId Chain::weight(std::string_view name, const Integers& sizes) {
  const ValueId value = builder_.add_constant(fmt::format("{}/{}", builder_.layer(layer_).name, name),
                                              weight_tensor(ElementType::kFloat32, sizes));
  builder_.layer(layer_).inputs.push_back(value);
  return value;
}

void Chain::give_up(std::string warning) {
  then(Unknown{std::move(warning)});
  type = {};
}

void Chain::finish(ValueId output) {
  if (!last_lacks_output_) then(Map{.function = Unary::kIdentity});
  steps_.back().outputs = {output};
  for (Step& step : steps_) {
    Step& added = builder_.add_step(layer_, step.operation, step.inputs, step.outputs);
    added = std::move(step);
  }
  describe(output);
}

}  // namespace shapescope::dl4j
