#pragma once

#include <functional>

#include "core/ops/kinds.h"

// What the functions of Map and Elementwise compute on real numbers, before any rounding to an element type.
// Each lookup gives null for a function that it does not define.
namespace shapescope {

using RealUnary = double (*)(double x);
using RealBinary = double (*)(double a, double b);

// A function without parameters.
RealUnary on_reals(Unary function);
// A function that takes a Map's `alpha` and `beta`.
std::function<double(double)> on_reals(Unary function, double alpha, double beta);
// Comparisons give 0 or 1.
RealBinary on_reals(Binary function);

}  // namespace shapescope
