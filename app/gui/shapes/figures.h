#pragma once

#include "core/graph/inference.h"

// Costs as text and as numbers, also where they are formulas.
namespace shapescope::gui::shapes {

// With the example sizes of the drawings for the symbols. 0 where it is unknown.
double example_value(const Inference& inference, const Dim& figure);
// "N = 1, H = 224", for the symbols that are open.
std::string example_sizes_text(const Inference& inference);

enum class Unit { kCount, kBytes };
inline constexpr std::string_view kAbout = "≈ ";

// Rounded, or a formula. One of more than `longest` characters gives way to kAbout and its example value.
std::string figure_text(const Inference& inference, const Dim& figure, Unit unit, size_t longest);
// In full: "25,557,032", or the formula.
std::string exact_text(const Dim& figure);

}  // namespace shapescope::gui::shapes
