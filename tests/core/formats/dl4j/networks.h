#pragma once

#include <string>
#include <vector>

#include "core/graph/inference.h"

namespace shapescope::test {

// A layer, vertex or preprocessor in the newer dialect. `settings` is the inside of a JSON object.
std::string part(const std::string& class_name, const std::string& settings = "");

// `preprocessors` is the inside of inputPreProcessors.
std::string list_network(const std::vector<std::string>& layers, const std::string& preprocessors = "");

// One vertex named "out", which reads the inputs "a", "b"...
std::string vertex_network(const std::string& vertex, size_t inputs);

// Inferred with these values of --input-type and --input.
struct Dl4jRun {
  explicit Dl4jRun(const std::string& file, const std::vector<std::string>& types = {},
                   const std::vector<std::string>& shapes = {});

  // Of the last output without a name.
  std::string shape(const std::string& name = "") const;
  std::string note(const std::string& name) const;
  // All of that severity, a line each.
  std::string messages(Severity severity) const;
  std::string errors() const { return messages(Severity::kError); }
  // "FeedForwardToCnn (stored: ...)", for each labelled step.
  std::string preprocessors() const;

  Inference inference;
};

}  // namespace shapescope::test
