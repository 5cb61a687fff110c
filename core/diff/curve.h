#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/real_functions.h"

// Functions of one number. They are compared by their values, so silu equals x * sigmoid(x).
namespace shapescope::diff {

using Function = std::function<double(double)>;

struct Affine {
  double scale = 1;
  double shift = 0;

  double operator()(double x) const { return scale * x + shift; }
  Affine then(const Affine& next) const { return {scale * next.scale, next(shift)}; }
  bool is_identity() const { return scale == 1 && shift == 0; }
};

// "0.5 * x + 1".
std::string in_words(const Affine& affine);

// The scalings around the core are kept apart, as converters fold them into neighbouring weights.
struct Curve {
  Affine before;
  Function core;
  Affine after;
  std::string name;           // of the whole; "leaky_relu(0.2)"
  std::vector<double> knees;  // where the core may bend or jump

  double operator()(double x) const { return after(core(before(x))); }
};

// A Map's function, or nothing if it is not one that we can evaluate.
std::optional<Curve> named_curve(Unary function, double alpha, double beta);
// An Elementwise's function, or null.
RealBinary binary_function(Binary function);

// `coarse` allows for constants that were rounded to 16 bits or fewer.
bool same_function(const Function& a, const Function& b, bool coarse);
// Also tries the places between their knees, which fixed samples would miss.
bool same_curve(const Curve& a, const Curve& b, bool coarse);
bool same_number(double a, double b, bool coarse);

// The name of a well-known function that has these values, or `otherwise`.
std::string name_of_function(const Function& function, std::string otherwise);

}  // namespace shapescope::diff
