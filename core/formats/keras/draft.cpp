#include "core/formats/keras/draft.h"

#include <algorithm>

#include "core/ops/derivation.h"
#include "core/ops/elementwise.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

Dim built_size(const DimSpec& size) { return size.is_fixed() ? Dim(size.range->least) : Dim::unknown(); }

}  // namespace

Draft::Draft(Dialect dialect, const ReadOptions& options)
    : builder_("keras", options.stop), dialect_(dialect), keeps_attributes_(options.keep_attributes) {}

ValueId Draft::remember(ValueId value, Tensor tensor) {
  built_.resize(value + 1);
  built_[value] = std::move(tensor);
  return value;
}

ValueId Draft::add_input(std::string name, const Declared& declared) {
  Tensor tensor{.type = declared.type};
  if (declared.shape) {
    Shape& shape = tensor.shape.emplace();
    for (const DimSpec& size : *declared.shape) {
      shape.push_back(shape.empty() && !size.is_fixed() ? batch_ : built_size(size));
    }
  }
  return remember(builder_.add_input(std::move(name), declared), std::move(tensor));
}

void Draft::fill_in(ValueId value, Json shape, ElementType type) {
  Tensor& tensor = built_[value];
  if (tensor.shape || builder_.value(value).declared) return;
  std::optional<ShapeSpec> stored = shape_spec_of(shape);
  if (!stored) return;
  if (type != ElementType::kUnknown) tensor.type = type;
  tensor.shape.emplace();
  for (const DimSpec& size : *stored) tensor.shape->push_back(built_size(size));
  builder_.declare(value, {.type = type, .shape = std::move(stored)});
}

void Draft::set_type(ValueId value, ElementType type) { built_[value].type = builder_.value(value).type = type; }

void Draft::begin_layer(std::string name) {
  name_ = std::move(name);
  first_own_value_ = static_cast<ValueId>(built_.size());
  discard_steps();
}

void Draft::discard_steps() {
  steps_.clear();
  weights_.clear();
}

ValueIds Draft::add_step(Operation operation, ValueIds inputs, size_t output_count) {
  ValueIds outputs;
  while (outputs.size() < output_count) outputs.push_back(remember(builder_.add_value(), {}));
  steps_.push_back({std::move(operation), std::move(inputs), outputs});
  run(steps_.back());
  return outputs;
}

void Draft::run(const Step& step) {
  std::vector<const Tensor*> operands;
  operands.reserve(step.inputs.size());
  for (const ValueId input : step.inputs) operands.push_back(input == kNoValue ? nullptr : &built_[input]);
  const std::span<Tensor> outputs = std::span(built_).last(step.outputs.size());
  Record record;
  std::vector<std::string> warnings;
  Derivation why({.constraints = constraints_, .record = record, .warnings = warnings, .certain = false}, operands,
                 step.inputs, outputs, step.outputs);
  // The inference proper reports whatever goes wrong here.
  const auto forget = [&] {
    for (Tensor& output : outputs) output = {.type = output.type};
  };
  try {
    step.operation.infer(why);
  } catch (const ShapeFailure&) {
    forget();
  } catch (const TooLittleKnown&) {
    forget();
  } catch (const Error&) {
    forget();
  }
  if (std::ranges::any_of(outputs, [](const Tensor& made) { return made.shape && made.shape->size() > kMaxRank; })) {
    forget();
  }
}

ValueId Draft::add_literal(Tensor tensor) {
  const ValueId value = builder_.add_constant("", tensor);
  return remember(value, std::move(tensor));
}

ValueId Draft::add_weight(std::string_view name, Shape shape) {
  const Tensor tensor{.type = ElementType::kFloat32, .shape = std::move(shape)};
  weights_.push_back(remember(builder_.add_constant(fmt::format("{}/{}", name_, name), tensor), tensor));
  return weights_.back();
}

LayerId Draft::end_layer(std::string op, ValueIds inputs, ValueIds& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!is_own(outputs[i]) || !builder_.value(outputs[i]).name.empty()) {
      outputs[i] = add_step(Map{"identity"}, {outputs[i]}, 1)[0];
    }
    builder_.value(outputs[i]).name = i == 0 ? name_ : fmt::format("{}:{}", name_, i);
  }
  inputs.insert(inputs.end(), weights_.begin(), weights_.end());
  const LayerId layer = builder_.add_layer(name_, std::move(op), std::move(inputs), outputs);
  for (Step& step : steps_) {
    builder_.add_step(layer, std::move(step.operation), std::move(step.inputs), std::move(step.outputs));
  }
  return layer;
}

std::optional<ShapeSpec> shape_spec_of(Json shape) {
  if (!shape.is_list() || shape.at(kMaxRank).identity()) return std::nullopt;
  ShapeSpec spec;
  for (const Json size : shape.items()) {
    const std::optional<int64_t> number = size.integer();
    if (!number && !size.is_null()) return std::nullopt;
    spec.push_back(number && *number >= 0 ? DimSpec::fixed(*number) : DimSpec{});
  }
  return spec;
}

ElementType element_type_of(Json type) {
  const std::string_view written = type.is_text() ? type.text() : type["config"]["name"].text();
  // "mixed_float16", "DT_FLOAT", and "int8_from_float32" for a quantized layer.
  return element_type_named(written.substr(written.rfind('_') + 1));
}

}  // namespace shapescope::keras
