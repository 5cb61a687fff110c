#pragma once

#include <gtest/gtest.h>

#include "core/formats/read_model.h"
#include "core/graph/inference.h"
#include "core/support/ranges.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope::test {

inline std::string coreml_path(std::string_view name) { return source_path(fmt::format("tests/data/coreml/{}", name)); }

// Without the shapes that the file stores.
inline Inference infer_bound(const std::shared_ptr<const Model>& model,
                             std::initializer_list<std::string_view> inputs = {}) {
  Bindings bindings{.ignore_declared = true};
  for (const std::string_view input : inputs) bind_input(bindings, *model, input);
  return infer(model, bindings);
}

inline std::string all_messages(const Inference& inference) {
  std::string text;
  for (const Diagnostic& diagnostic : inference.diagnostics) text += diagnostic.message + "\n";
  return text;
}

inline std::string value_named(const std::vector<Attribute>& attributes, std::string_view name) {
  const auto found = ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? "no such attribute" : found->value;
}

// A layer's first step of this kind.
template <typename Op>
Op step_of(const Model& model, std::string_view layer) {
  for (const Step& step : model.layers.at(model.find_layer(layer)).steps) {
    if (const Op* operation = step.operation.as<Op>()) return *operation;
  }
  ADD_FAILURE() << layer << " has no " << Op::kKind.name;
  return {};
}

}  // namespace shapescope::test
