#pragma once

#include "core/graph/builder.h"
#include "core/graph/inference.h"

namespace shapescope::test {

// Builds a model from shared operations, each a layer named like its first output.
class Network {
 public:
  // "N,3,H,W".
  ValueId input(const std::string& name, std::string_view sizes, ElementType type = ElementType::kFloat32);
  ValueId weights(const Integers& sizes);
  ValueId numbers(const Integers& values);
  ValueId number(int64_t value);
  ValueId add(const std::string& name, Operation operation, ValueIds inputs, GraphId graph = kMainGraph);
  ValueIds add_many(const std::string& name, Operation operation, ValueIds inputs, size_t count,
                    GraphId graph = kMainGraph);

  // Each binding is "SYMBOL=N" or "SYMBOL=LO..HI".
  Inference infer(const std::vector<std::string>& bindings = {});

  ModelBuilder builder{"test"};

 private:
  std::shared_ptr<const Model> model_;
};

// One of assets/models, with each binding for a symbol or, with commas, for the input.
Inference infer_sample(const std::string& name, const std::vector<std::string>& bindings = {});

std::string shape_named(const Inference& inference, std::string_view value);
// Empty if there is none.
std::string first_error(const Inference& inference);
std::string first_warning(const Inference& inference);

// The shapes that one operation gives for inputs such as "1,3,H,W", or its error.
std::string outcome_of(Operation operation, const std::vector<std::string>& inputs, size_t outputs = 1);

}  // namespace shapescope::test
