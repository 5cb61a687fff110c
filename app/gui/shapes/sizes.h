#pragma once

#include <stop_token>

#include "app/gui/shapes/document.h"

// Choosing a document's sizes for the user, and advice on those that the user chose.
namespace shapescope::gui::shapes {

std::vector<SizeControl> size_controls(const Snapshot& snapshot, const Bindings& bindings);

// Every symbol open, and the fixed sizes of batch, space and time made symbols.
Bindings with_symbols(const Document& document);

SizeAdvice advise_sizes(const Snapshot& snapshot, const std::stop_token& stop);
// Null until the advice has come.
const AxisSizes* sizes_for(const Document& document, const SizeControl& control);

// The line under a size's field.
struct SizeHint {
  std::string text;
  bool refused = false;  // the size in the field is a cause of the error
  bool proved = false;   // each accepted value works with the other sizes as they are
};
SizeHint size_hint(const Document& document, const SizeControl& control, std::span<const SizeControl> all);

// In the controls' own labels: "H = 240, W = 240".
std::string suggestion_text(const Document& document, const Suggestion& suggestion);

}  // namespace shapescope::gui::shapes
