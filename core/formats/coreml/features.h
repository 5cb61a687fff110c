#pragma once

#include "core/formats/coreml/message.h"
#include "core/graph/model.h"

// The inputs and outputs that a model's description lists.
namespace shapescope::coreml {

// How layers see a feature: as the description writes it (an image as 1×C×H×W), or as S×B×C×H×W.
enum class Mapping : uint8_t { kExact, kRank5 };

struct Feature {
  std::string_view name;
  Declared declared;         // under the exact mapping; open axes have no symbols
  std::string_view colours;  // "RGB", "BGR" or "grey"; empty unless it is an image
  bool optional = false;

  bool is_image() const { return !colours.empty(); }
  bool is_flexible() const;
  // 0 if the description gives no shape.
  size_t rank() const { return declared.shape ? declared.shape->size() : 0; }
};

struct Interface {
  std::vector<Feature> inputs;
  std::vector<Feature> outputs;
  std::string_view function;      // empty unless the model has several
  std::string_view label_output;  // of a classifier
  std::string_view scores_output;
};

// A size of 0 is how some writers leave one open.
ShapeSpec stated_shape(const Integers& sizes);

// The functions that the description lists, of which the default one is chosen; none in a model of one function.
EntryPoints read_functions(Message description);

// Of this function where there are several, and without a name of the default one.
Interface read_interface(Message description, std::string_view function_name = {});

// The axes of S×B×C×H×W that a feature of this rank lacks.
Integers axes_added_by_rank5(size_t rank);

// The letters S, C, H and W name open axes, after `prefix`.
Declared declared_input(const Feature& feature, Mapping mapping, std::string_view prefix);
Declared declared_output(const Feature& feature, Mapping mapping);

}  // namespace shapescope::coreml
