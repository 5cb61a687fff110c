#pragma once

#include "core/dim/constraints.h"
#include "core/formats/keras/json.h"
#include "core/formats/read_model.h"
#include "core/graph/builder.h"
#include "core/tensor/record.h"

namespace shapescope::keras {

// The same configuration means slightly different things to these.
enum class Dialect : uint8_t { kStandalone, kTfKeras, kKeras3 };

// The model while it is being read. A configuration does not state how wide a layer's weights are: Keras learns that
// by calling the layer on the declared input. So does this, by running each step's rule as the step is added.
class Draft {
 public:
  Draft(Dialect dialect, const ReadOptions& options);

  ModelBuilder& builder() { return builder_; }
  Dialect dialect() const { return dialect_; }
  bool keeps_attributes() const { return keeps_attributes_; }

  // A value as it is at the declared input. The reference lasts until the next value is added.
  const Tensor& built(ValueId value) const { return built_[value]; }
  ValueId add_input(std::string name, const Declared& declared);
  // Takes a shape that the file stores for a value whose shape is not known otherwise.
  void fill_in(ValueId value, Json shape, ElementType type);
  void set_type(ValueId value, ElementType type);

  // Steps and weights gather in the open layer, until end_layer() adds it to the model.
  void begin_layer(std::string name);
  ValueIds add_step(Operation operation, ValueIds inputs, size_t output_count);
  ValueId add_literal(Tensor tensor);
  ValueId add_weight(std::string_view name, Shape shape);
  void discard_steps();
  // Whether a step of the open layer made the value.
  bool is_own(ValueId value) { return value >= first_own_value_ && !builder_.value(value).constant; }
  // Names the outputs. One that no step of this layer made is passed through and replaced.
  LayerId end_layer(std::string op, ValueIds inputs, ValueIds& outputs);

 private:
  ValueId remember(ValueId value, Tensor tensor);
  void run(const Step& step);

  ModelBuilder builder_;
  Dialect dialect_;
  bool keeps_attributes_;
  std::vector<Tensor> built_;
  Constraints constraints_;
  Dim batch_ = Dim::unknown();

  std::string name_;
  ValueId first_own_value_ = 0;
  std::vector<Step> steps_;
  ValueIds weights_;
};

// A list of sizes and nulls; nothing for any other value.
std::optional<ShapeSpec> shape_spec_of(Json shape);

// From a type's name or a precision policy, which gives the type that it computes in.
ElementType element_type_of(Json type);

}  // namespace shapescope::keras
