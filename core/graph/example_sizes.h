#pragma once

#include "core/graph/inference.h"

// The one policy for example sizes: drawings, totals, comparisons and "Use numbers" all take theirs from here.
namespace shapescope {

// A symbol wants the size that the file declares in its place; else 1 for a batch, 3 for channels, 224 for space and
// 128 for the rest. It gets the nearest that satisfies the constraints together with the others.
// `infer` keeps the result in Inference::example.
ExampleSizes choose_example_sizes(Inference& inference);

// An expression's value at the example sizes. A size that the data decide is taken as near 128 as it can be.
// Nothing if the expression is unknown.
std::optional<int64_t> example_number(const Inference& inference, const Dim& size);

// The inference's bindings, with every open symbol at its example size.
Bindings example_bindings(const Inference& inference);

// "N = 1, H = 224", for the open symbols; shortened if they are many.
std::string example_sizes_text(const Inference& inference);

}  // namespace shapescope
