// Asks what would happen at other input sizes, by opening the chosen ones and inferring again.
#include <set>

#include "core/analysis/accepts.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

constexpr size_t kMostOpenedSizes = 16;

// Input axes that move together.
struct Knob {
  std::string name;
  std::vector<AxisRef> axes;
  std::optional<int64_t> value;  // nothing: open
  std::optional<Range> allowed;
  bool is_named = true;
  bool is_symbol = false;  // it is set through Bindings::symbols
  bool by_user = true;     // not merely what the file declares
};
using Knobs = std::vector<Knob>;

Knobs knobs_of(const Inference& inference) {
  const Model& model = *inference.model;
  Knobs knobs;
  for (const ValueId input : model.main().inputs) {
    const ShapeSpec declared = input_spec(model, {}, input).value_or(ShapeSpec());
    const ShapeSpec spec = input_spec(model, inference.bindings, input).value_or(ShapeSpec());
    const bool replaced = inference.bindings.inputs.contains(model.values[input].name);
    for (size_t axis = 0; axis < spec.size(); ++axis) {
      const DimSpec& stored = declared.size() == spec.size() ? declared[axis] : DimSpec{};
      Knob knob{spec[axis].is_fixed() ? stored.symbol : spec[axis].symbol, {{input, static_cast<int32_t>(axis)}}};
      knob.is_named = !knob.name.empty();
      if (!knob.is_named) knob.name = fmt::format("{}_{}", as_identifier(model.values[input].name), axis);
      knob.is_symbol = !spec[axis].is_fixed();
      knob.by_user = !stored.is_fixed() || stored.range != spec[axis].range;
      if (!stored.is_fixed()) knob.allowed = stored.range;
      const auto bound = inference.bindings.symbols.find(knob.name);
      const std::optional<Range> range =
          knob.is_symbol && bound != inference.bindings.symbols.end() ? bound->second : spec[axis].range;
      if (range && range->single()) knob.value = range->least;
      const auto twin = std::ranges::find_if(knobs, [&](const Knob& other) {
        return other.name == knob.name && (other.value == knob.value || (!replaced && !knob.value));
      });
      if (twin != knobs.end()) {
        twin->axes.push_back(knob.axes[0]);
        continue;
      }
      if (std::ranges::count(knobs, knob.name, &Knob::name) > 0) knob.name += fmt::format("_{}", knobs.size());
      knobs.push_back(std::move(knob));
    }
  }
  return knobs;
}

void set_axes(const Inference& inference, Bindings& bindings, const Knob& knob, const DimSpec& size) {
  for (const AxisRef axis : knob.axes) {
    ShapeSpec spec = *input_spec(*inference.model, bindings, axis.value);
    spec[axis.axis] = size;
    bindings.inputs[inference.model->values[axis.value].name] = std::move(spec);
  }
}

AcceptedSizes accepted_with(const Inference& inference, const Knobs& knobs, const std::stop_token& stop) {
  Bindings bindings = inference.bindings;
  bindings.symbols.clear();
  for (const Knob& knob : knobs)
    set_axes(inference, bindings, knob, knob.value ? DimSpec::fixed(*knob.value) : DimSpec{knob.name, knob.allowed});
  return accepted_sizes(infer(inference.model, std::move(bindings), inference.edits, stop));
}

const AcceptedSymbol* symbol_named(const AcceptedSizes& accepted, const std::string& name) {
  const auto found = std::ranges::find(accepted.symbols, name, &AcceptedSymbol::name);
  return found == accepted.symbols.end() ? nullptr : &*found;
}

// How widely to search. Tying equal sizes together keeps a square image square, which solves a product such as H * W.
struct Search {
  bool declared_too;
  bool ties_equal_sizes;
};

Knobs opened(Knobs knobs, Search search) {
  constexpr int64_t kLargestChannelCount = 4;
  const Knobs before = knobs;
  size_t count = 0;
  for (size_t i = 0; i < knobs.size(); ++i) {
    if (!knobs[i].value || (!knobs[i].by_user && !search.declared_too) || ++count > kMostOpenedSizes) continue;
    if (search.ties_equal_sizes && i > 0 && before[i - 1].value == before[i].value &&
        *before[i].value > kLargestChannelCount)
      knobs[i].name = knobs[i - 1].name;
    knobs[i].value.reset();
  }
  return knobs;
}

// Fixes the open knobs one by one, each as near its old value as the earlier ones allow.
std::optional<Knobs> nearest_choice(const Inference& inference, const Knobs& old, Knobs knobs, AcceptedSizes accepted,
                                    bool upward, const std::stop_token& stop) {
  for (size_t i = 0; i < knobs.size() && accepted.any; ++i) {
    const AcceptedSymbol* symbol = symbol_named(accepted, knobs[i].name);
    if (knobs[i].value || !old[i].value || !symbol) continue;
    const std::optional<int64_t> above = symbol->values.at_or_above(*old[i].value);
    const std::optional<int64_t> below = symbol->values.at_or_below(*old[i].value);
    if (!above && !below) return std::nullopt;
    const std::string name = knobs[i].name;
    for (Knob& knob : knobs) {
      if (knob.name == name) knob.value = (upward && above) || !below ? above : below;
    }
    if (!accepted.relations.empty()) accepted = accepted_with(inference, knobs, stop);
  }
  return accepted.any ? std::optional(std::move(knobs)) : std::nullopt;
}

Suggestion suggestion_for(const Inference& inference, const Knobs& old, const Knobs& chosen) {
  Suggestion suggestion{inference.bindings};
  std::vector<std::string> changes;
  std::set<ValueId> unnamed;
  for (size_t i = 0; i < old.size(); ++i) {
    if (!old[i].value || !chosen[i].value || chosen[i].value == old[i].value) continue;
    if (old[i].is_symbol) {
      suggestion.bindings.symbols[old[i].name] = Range::exactly(*chosen[i].value);
    } else {
      set_axes(inference, suggestion.bindings, old[i], DimSpec::fixed(*chosen[i].value));
    }
    if (old[i].is_named) changes.push_back(fmt::format("{} = {}", old[i].name, *chosen[i].value));
    if (!old[i].is_named) unnamed.insert(old[i].axes[0].value);
  }
  const Model& model = *inference.model;
  for (const ValueId input : unnamed) {
    const std::string shape = to_string(*input_spec(model, suggestion.bindings, input));
    changes.push_back(model.main().inputs.size() == 1 ? shape
                                                      : fmt::format("{} = {}", model.values[input].name, shape));
  }
  suggestion.text = join(changes, ", ");
  return suggestion;
}

}  // namespace

AcceptedSymbol accepted_values(const Inference& inference, AxisRef input_axis, const std::stop_token& stop) {
  Knobs knobs = knobs_of(inference);
  const auto knob = std::ranges::find_if(
      knobs, [&](const Knob& candidate) { return std::ranges::count(candidate.axes, input_axis) > 0; });
  if (knob == knobs.end()) return {"", ValueSet(), false};
  knob->value.reset();
  AcceptedSizes accepted = accepted_with(inference, knobs, stop);
  for (const bool declared_too : {false, true}) {
    if (!accepted.any) accepted = accepted_with(inference, opened(knobs, {declared_too, false}), stop);
  }
  const AcceptedSymbol* symbol = symbol_named(accepted, knob->name);
  return symbol ? *symbol : AcceptedSymbol{knob->name, ValueSet(), false};
}

std::vector<Suggestion> nearest_working_sizes(const Inference& inference, const std::stop_token& stop) {
  std::vector<Suggestion> suggestions;
  if (!inference.has_error()) return suggestions;
  const Knobs old = knobs_of(inference);
  for (const Search search : {Search{false, true}, Search{false, false}, Search{true, true}}) {
    const Knobs open = opened(old, search);
    const AcceptedSizes accepted = accepted_with(inference, open, stop);
    for (const bool upward : {false, true}) {
      const std::optional<Knobs> chosen = nearest_choice(inference, old, open, accepted, upward, stop);
      if (!chosen) continue;
      Suggestion suggestion = suggestion_for(inference, old, *chosen);
      if (suggestion.text.empty() || std::ranges::count(suggestions, suggestion.text, &Suggestion::text) > 0) continue;
      if (!infer(inference.model, suggestion.bindings, inference.edits, stop).has_error())
        suggestions.push_back(std::move(suggestion));
    }
    if (!suggestions.empty()) break;
  }
  return suggestions;
}

}  // namespace shapescope
