#pragma once

#include <unordered_map>

#include "core/graph/inference.h"

namespace shapescope {

// Brings what the file declares and what the user binds into an inference.
class Declarations {
 public:
  // Gives the model's inputs their tensors and symbols.
  explicit Declarations(Inference& inference);

  // Fills in what inference left unknown of a value. Returns a warning if the stored shape contradicts it.
  std::optional<std::string> reconcile(ValueId value, Tensor& tensor);

 private:
  void bind(ValueId input, bool replaced);
  Dim size_for(const DimSpec& spec, AxisRef axis, bool replaced);
  void compare_with_declared(ValueId input, const Shape& shape);
  void warn_outside(std::string message);
  std::optional<Dim> stored_size(const DimSpec& spec);

  Inference& inference_;
  const Model& model_;
  std::unordered_map<std::string, size_t> symbols_;  // places in Inference::symbols
  std::unordered_map<std::string, Dim> meanings_;    // what each symbol of the file stands for
  bool stored_shapes_apply_;
};

}  // namespace shapescope
