#pragma once

#include <stop_token>

#include "app/gui/shapes/document.h"

// Choosing a document's sizes for the user, and advice on those that the user chose.
namespace shapescope::gui::shapes {

std::vector<SizeControl> size_controls(const Snapshot& snapshot, const Bindings& bindings);

// Every symbol open, and the fixed sizes of batch, space and time made symbols.
Bindings with_symbols(const Document& document);
// Every open symbol at a usual value that the model takes. It may infer again.
Bindings with_numbers(const Snapshot& snapshot, const std::stop_token& stop);

SizeAdvice advise_sizes(const Snapshot& snapshot, const std::stop_token& stop);
// Null until the advice has come.
const AcceptedSymbol* accepted_for(const Document& document, const SizeControl& control);

// In the controls' own labels: "H = 240, W = 240".
std::string suggestion_text(const Document& document, const Suggestion& suggestion);

}  // namespace shapescope::gui::shapes
