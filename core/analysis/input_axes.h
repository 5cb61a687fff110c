#pragma once

#include "core/analysis/accepts.h"

// Asks what would happen at other input sizes, by opening the chosen ones and inferring again.
namespace shapescope {

// Input axes that move together.
struct InputSize {
  std::string name;
  std::vector<AxisRef> axes;
  std::optional<int64_t> value;  // nothing: open
  std::optional<Range> allowed;
  bool is_named = true;
  bool is_symbol = false;       // it is set through Bindings::symbols
  bool by_user = true;          // not merely what the file declares
  bool declared_fixed = false;  // the file gives a number in its place
};
using InputSizes = std::vector<InputSize>;

InputSizes input_sizes_of(const Inference& inference);

// How widely to search. Tying equal sizes together keeps a square image square, which solves a product such as H * W.
struct Opening {
  bool declared_too = false;
  bool ties_equal_sizes = false;
};
InputSizes opened(InputSizes sizes, Opening opening);

void set_axes(const Model& model, Bindings& bindings, const InputSize& size, const DimSpec& spec);

AcceptedSizes accepted_with(const Inference& inference, const InputSizes& sizes, const std::stop_token& stop);

}  // namespace shapescope
