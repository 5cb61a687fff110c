#pragma once

#include <stop_token>

#include "app/gui/shapes/document.h"

// The input sizes that a user can set, and what setting them does to the bindings.
namespace shapescope::gui::shapes {

// A symbol, at the first axis where it stands, or an axis of fixed size.
struct SizeControl {
  AxisRef axis;
  AxisRole role = AxisRole::kNone;
  std::string symbol;          // empty for a fixed size
  std::string label;           // the symbol, or a letter for the role, or "axis 2"
  std::optional<Range> bound;  // nothing while it is open

  bool is_number() const { return bound && bound->single(); }
};

// In the order of the inputs. Only the first few inputs have controls for their fixed sizes.
std::vector<SizeControl> size_controls(const Snapshot& snapshot, const Bindings& bindings);

// Nothing opens a symbol again, and gives a fixed size the file's value.
Bindings with_size(Bindings bindings, const Model& model, const SizeControl& control, std::optional<Range> size);
// Nothing gives it the file's shape.
Bindings with_shape(Bindings bindings, const Model& model, ValueId input, std::optional<ShapeSpec> shape);
// Every symbol open, and the fixed sizes of batch, space and time made symbols.
Bindings with_symbols(const Document& document);
// Every open symbol at a usual value that the model takes. It may infer again.
Bindings with_numbers(const Snapshot& snapshot, const std::stop_token& stop);

SizeAdvice advise_sizes(const Snapshot& snapshot, const std::stop_token& stop);
// Null until the advice has come.
const AcceptedSymbol* accepted_for(const Document& document, const SizeControl& control);

// In the controls' own labels: "H = 240, W = 240".
std::string suggestion_text(const Document& document, const Suggestion& suggestion);

// For a model that was read again: what names an input, a symbol or a layer that is still there.
Scenario carried_scenario(Scenario scenario, const Model& old_model, const Model& model);

}  // namespace shapescope::gui::shapes
