#include "app/gui/shapes/sizes.h"

#include <algorithm>
#include <set>

#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

int64_t usual_size(const SizeControl& control) {
  if (control.role == AxisRole::kSpace) return 224;
  if (control.role == AxisRole::kChannel) return 3;
  return control.role == AxisRole::kBatch || (control.role == AxisRole::kNone && control.axis.axis == 0) ? 1 : 128;
}

}  // namespace

std::vector<SizeControl> size_controls(const Snapshot& snapshot, const Bindings& bindings) {
  return gui::size_controls(snapshot.model(), snapshot.input_roles, bindings);
}

Bindings with_symbols(const Document& document) {
  const Model& model = document.model();
  Bindings bindings{.ignore_declared = document.scenario.bindings.ignore_declared};
  std::set<std::string> taken = symbols_of_inputs(model, bindings);
  for (const SizeControl& control : size_controls(*document.snapshot, bindings)) {
    if (!control.symbol.empty() || control.role == AxisRole::kChannel || control.label.size() != 1) continue;
    // Two inputs need not have one size, so each gets a symbol of its own.
    std::string name = control.label;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}{}", control.label, copy);
    ShapeSpec shape = input_spec(model, bindings, control.axis.value).value();
    shape[control.axis.axis] = DimSpec::named(name);
    bindings.inputs[model.values[control.axis.value].name] = std::move(shape);
  }
  return bindings;
}

Bindings with_numbers(const Snapshot& snapshot, const std::stop_token& stop) {
  const Inference& inference = snapshot.inference;
  Bindings bindings = inference.bindings;
  AcceptedSizes open = accepted_sizes(inference);
  for (const SizeControl& control : size_controls(snapshot, inference.bindings)) {
    if (control.is_number() || control.symbol.empty()) continue;
    const AcceptedSizes before = open;
    const auto accepted = std::ranges::find(before.symbols, control.symbol, &AcceptedSymbol::name);
    const ValueSet values = accepted == before.symbols.end() ? ValueSet() : accepted->values;
    // Where symbols are tied, a number narrows the others, and may leave them nothing: a total must exceed its part.
    for (const int64_t factor : {1, 2, 4, 1}) {
      const int64_t wanted = usual_size(control) * factor;
      bindings.symbols[control.symbol] =
          Range::exactly(values.at_or_above(wanted).value_or(values.at_or_below(wanted).value_or(wanted)));
      if (before.relations.empty()) break;
      open = accepted_sizes(infer(inference.model, bindings, inference.edits, stop));
      if (open.any) break;
    }
  }
  return bindings;
}

SizeAdvice advise_sizes(const Snapshot& snapshot, const std::stop_token& stop) {
  // Each axis that is bound to a number costs an inference.
  constexpr int kMostInferences = 12;
  const Inference& inference = snapshot.inference;
  SizeAdvice advice{.open = accepted_sizes(inference)};
  if (inference.has_error()) advice.nearest = nearest_working_sizes(inference, stop);

  int inferences = 0;
  for (const SizeControl& control : size_controls(snapshot, inference.bindings)) {
    const auto open = std::ranges::find(advice.open.symbols, control.symbol, &AcceptedSymbol::name);
    if (open != advice.open.symbols.end() && !inference.has_error()) {
      advice.axes.push_back({control.axis, *open});
    } else if (++inferences <= kMostInferences) {
      advice.axes.push_back({control.axis, accepted_values(inference, control.axis, stop)});
    }
  }
  return advice;
}

const AcceptedSymbol* accepted_for(const Document& document, const SizeControl& control) {
  if (!document.sizes) return nullptr;
  const auto found = std::ranges::find(document.sizes->axes, control.axis, &AxisValues::axis);
  return found == document.sizes->axes.end() ? nullptr : &found->accepted;
}

std::string suggestion_text(const Document& document, const Suggestion& suggestion) {
  const std::vector<SizeControl> now = size_controls(*document.snapshot, document.inference().bindings);
  std::vector<std::string> changes;
  for (const SizeControl& control : size_controls(*document.snapshot, suggestion.bindings)) {
    const auto before = std::ranges::find(now, control.axis, &SizeControl::axis);
    if (before != now.end() && before->bound == control.bound) continue;
    // With several inputs, a letter alone would not say which is meant.
    if (!control.bound || (control.symbol.empty() && document.model().main().inputs.size() > 1)) return suggestion.text;
    changes.push_back(fmt::format("{} = {}", control.label, to_string(DimSpec{"", control.bound})));
  }
  return changes.empty() ? suggestion.text : join(changes, ", ");
}

}  // namespace shapescope::gui::shapes
