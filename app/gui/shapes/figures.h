#pragma once

#include "core/graph/example_sizes.h"

// Costs as text and as numbers, also where they are formulas.
namespace shapescope::gui::shapes {

// At the example sizes. 0 where it is unknown, depends on the data, or the model would refuse those sizes.
double example_value(const Inference& inference, const Dim& figure);

enum class Unit { kCount, kBytes };
inline constexpr std::string_view kAbout = "≈ ";

// Rounded, or a formula. One of more than `longest` characters gives way to kAbout and its example value.
std::string figure_text(const Inference& inference, const Dim& figure, Unit unit, size_t longest);
// In full: "25,557,032", or the formula.
std::string exact_text(const Dim& figure);

}  // namespace shapescope::gui::shapes
