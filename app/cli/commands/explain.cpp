#include <ostream>

#include "app/cli/command.h"
#include "app/flags/model_arguments.h"
#include "core/analysis/cost.h"
#include "core/analysis/receptive_field.h"
#include "core/report/findings.h"
#include "core/report/text_table.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

// By its own name, or by that of a tensor that it makes.
LayerId layer_to_explain(const Model& model, const std::string& name) {
  constexpr size_t kMostHints = 5;
  if (const LayerId layer = model.find_layer(name); layer != kNoLayer) return layer;
  if (const ValueId value = model.find_value(name); value != kNoValue && model.values[value].producer != kNoLayer)
    return model.values[value].producer;
  std::vector<std::string> hints;
  for (const Layer& layer : model.layers) {
    if (hints.size() < kMostHints && lower_case(layer.name).find(lower_case(name)) != std::string::npos)
      hints.push_back(layer.name);
  }
  fail("the model has no layer '{}'; {}", name,
       hints.empty() ? "'shapescope shapes' lists them" : "similar names are " + join(hints, ", "));
}

void print_operands(std::ostream& out, const Inference& inference, const Layer& layer) {
  std::vector<report::TextRow> rows;
  for (const auto& [title, values] : {std::pair("in", &layer.inputs), std::pair("out", &layer.outputs)}) {
    for (const ValueId value : *values) {
      if (value == kNoValue) continue;
      const Tensor& tensor = inference.tensor(value);
      rows.push_back({title, inference.model->values[value].name, shape_text(tensor), std::string(name_of(tensor.type)),
                      elements_text(tensor, 8), inference.model->values[value].note});
    }
  }
  report::write_aligned(out, rows, 2);
}

void print_step(std::ostream& out, const StepExplanation& step, const std::vector<Parameter>& parameters) {
  out << '\n' << printable(step.title) << ": " << step.summary << '\n';
  std::vector<std::string> settings;
  for (const Parameter& parameter : parameters) {
    if (!parameter.value.empty()) settings.push_back(parameter.name + " " + parameter.value);
  }
  if (!settings.empty()) out << "  " << printable(join(settings, "; ")) << '\n';
  std::vector<report::TextRow> rows;
  std::vector<std::string> legends;
  for (const Calculation& line : step.narration.calculations) {
    std::vector<std::string> parts{line.formula, line.numbers, line.result};
    std::erase(parts, "");
    rows.push_back({line.label, join(parts, " = ")});
    if (!line.legend.empty() && std::ranges::count(legends, line.legend) == 0) legends.push_back(line.legend);
  }
  for (const std::string& legend : legends) rows.push_back({"where", legend});
  for (const Demand& demand : step.narration.demands) {
    rows.push_back({"needs", demand.text + (demand.holds == Truth::kYes  ? ", which always holds"
                                            : demand.holds == Truth::kNo ? ", which cannot hold"
                                                                         : "")});
  }
  report::write_aligned(out, rows, 2);
}

void print_figures(std::ostream& out, const Inference& inference, LayerId id) {
  const Costs costs = costs_of(inference);
  const Cost& cost = costs.layers[id];
  const char* remark = std::ranges::count(costs.uncounted, id) > 0 ? "may be more: no rule for this layer" : "";
  std::vector<report::TextRow> rows{{"parameters", count_text(cost.parameters), remark},
                                    {"multiply-adds", count_text(cost.multiply_adds), remark},
                                    {"activation bytes", bytes_text(cost.activation_bytes)},
                                    {"live bytes", bytes_text(cost.live_bytes)}};
  const ValueIds& outputs = inference.model->layers[id].outputs;
  const std::string field =
      outputs.empty() || outputs[0] == kNoValue ? "" : receptive_text(ReceptiveFields(inference).of(outputs[0]));
  if (!field.empty()) rows.push_back({"receptive field", field});
  out << '\n';
  report::write_aligned(out, rows, 2);
}

int run_explain(const Arguments& arguments, const Console& console) {
  const Inference inference = infer_from(arguments, arguments.operands[0]);
  const LayerId id = layer_to_explain(*inference.model, arguments.operands[1]);
  const Layer& layer = inference.model->layers[id];
  console.out << printable(layer.name) << " (" << printable(layer.op) << ")\n";
  print_operands(console.out, inference, layer);
  const std::vector<StepExplanation> steps = explain(inference, id);
  if (steps.empty()) console.out << "\nIt lies in a branch that is not taken at these sizes.\n";
  if (inference.layers[id].state == LayerState::kBlocked)
    console.out << "\nIt is not reached, since an earlier layer fails. These shapes are what can still be told.\n";
  for (size_t step = 0; step < steps.size(); ++step)
    print_step(console.out, steps[step], inference.parameters_of(id, step));
  print_figures(console.out, inference, id);
  report::Findings findings(inference);
  std::erase_if(findings.entries, [&](const report::Findings::Entry& entry) {
    return entry.severity != "error" && entry.layer != layer.name;
  });
  findings.print(console.out);
  return exit_status_of(inference);
}

}  // namespace

Command explain_command() {
  return {"explain",
          "MODEL LAYER [BINDINGS]",
          "Show how one layer gets its shape: the formula, then the numbers",
          2,
          2,
          with_binding_options({}),
          run_explain};
}

}  // namespace shapescope::cli
