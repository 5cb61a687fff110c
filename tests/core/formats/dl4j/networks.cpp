#include "tests/core/formats/dl4j/networks.h"

#include "core/formats/read_model.h"
#include "core/support/text.h"

namespace shapescope::test {
namespace {

Inference infer_network(const std::string& file, const std::vector<std::string>& types,
                        const std::vector<std::string>& shapes) {
  const std::shared_ptr<const Model> model = read_model_bytes(file, {.input_types = types});
  Bindings bindings;
  for (const std::string& shape : shapes) bind_input(bindings, *model, shape);
  return infer(model, bindings);
}

}  // namespace

std::string part(const std::string& class_name, const std::string& settings) {
  return R"({"@class": "org.deeplearning4j.nn.conf.)" + class_name + (settings.empty() ? "\"" : "\", ") + settings +
         "}";
}

std::string list_network(const std::vector<std::string>& layers, const std::string& preprocessors) {
  std::vector<std::string> confs;
  confs.reserve(layers.size());
  for (const std::string& layer : layers) confs.push_back(R"({"layer": )" + layer + "}");
  return R"({"confs": [)" + join(confs, ", ") + R"(], "inputPreProcessors": {)" + preprocessors + "}}";
}

std::string vertex_network(const std::string& vertex, size_t inputs) {
  std::vector<std::string> names;
  while (names.size() < inputs) names.push_back({'"', static_cast<char>('a' + names.size()), '"'});
  return fmt::format(
      R"({{"networkInputs": [{0}], "networkOutputs": ["out"], "vertices": {{"out": {1}}}, "vertexInputs": {{"out": [{0}]}}}})",
      join(names, ", "), vertex);
}

Dl4jRun::Dl4jRun(const std::string& file, const std::vector<std::string>& types, const std::vector<std::string>& shapes)
    : inference(infer_network(file, types, shapes)) {}

std::string Dl4jRun::shape(const std::string& name) const {
  const Model& model = *inference.model;
  return shape_text(inference.tensor(name.empty() ? model.main().outputs.back() : model.find_value(name)));
}

std::string Dl4jRun::note(const std::string& name) const {
  return inference.model->values.at(inference.model->find_value(name)).note;
}

std::string Dl4jRun::messages(Severity severity) const {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : inference.diagnostics) {
    if (diagnostic.severity == severity) lines.push_back(diagnostic.message);
  }
  return join(lines, "\n");
}

std::string Dl4jRun::preprocessors() const {
  std::vector<std::string> steps;
  for (const Layer& layer : inference.model->layers) {
    for (const Step& step : layer.steps) {
      if (!step.label.empty()) steps.push_back(fmt::format("{} ({})", step.label, step.note));
    }
  }
  return join(steps, ", ");
}

}  // namespace shapescope::test
