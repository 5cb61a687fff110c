#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/analysis/cost.h"
#include "core/formats/read_model.h"
#include "core/graph/inference.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope::test {

inline std::string keras_fixture(std::string_view name) {
  return source_path(fmt::format("tests/data/keras/{}", name));
}

// An entry of a list of layers. `config` is what stands between the braces, and `inbound` the list of its calls.
inline std::string layer_entry(std::string_view class_name, std::string_view name, std::string_view config = "",
                               std::string_view inbound = "[]") {
  return fmt::format(R"({{"class_name": "{}", "config": {{"name": "{}"{}{}}}, "inbound_nodes": {}}})", class_name, name,
                     config.empty() ? "" : ", ", config, inbound);
}

inline std::string input_entry(std::string_view shape) {
  return layer_entry("InputLayer", "x", fmt::format(R"("batch_input_shape": {})", shape));
}

inline std::string sequential_json(std::string_view shape, std::string_view layers,
                                   std::string_view version = "2.15.0") {
  return fmt::format(R"({{"class_name": "Sequential", "keras_version": "{}", "config": {{"layers": [{}, {}]}}}})",
                     version, input_entry(shape), layers);
}

// Its output is the layer y.
inline std::string functional_json(std::string_view shape, std::string_view layers) {
  return fmt::format(R"({{"class_name": "Model", "config": {{"layers": [{}, {}], "input_layers": [["x", 0, 0]],
                          "output_layers": [["y", 0, 0]]}}}})",
                     input_entry(shape), layers);
}

inline Inference infer_json(const std::string& json, const Bindings& bindings = {}) {
  return infer(read_model_bytes(json), bindings);
}

inline std::vector<std::string> sorted_words(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  ranges::sort(words);
  return words;
}

// As the oracles write them: "[3,4]". Shared weights come once.
inline std::vector<std::string> weight_shapes_of(const Inference& inference) {
  std::string shapes;
  for (const LayerId layer : inference.model->main().layers) {
    if (inference.model->layers[layer].shares_weights) continue;
    for (const WeightInfo& weight : weights_of(inference, layer))
      shapes += fmt::format(" [{}]", weight.shape.empty() ? "" : replace_all(to_string(weight.shape), "×", ","));
  }
  return sorted_words(shapes);
}

inline std::string messages_of(const Inference& inference) {
  std::string messages;
  for (const Diagnostic& diagnostic : inference.diagnostics) messages += diagnostic.message + "\n";
  return messages;
}

}  // namespace shapescope::test
