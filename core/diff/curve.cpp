#include "core/diff/curve.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace shapescope::diff {
namespace {

// Away from the usual knees, with some tiny enough to show an epsilon and some large enough to show a limit.
constexpr std::array kSamplePoints = {-3e4,  -310.0, -23.0, -7.3, -4.6, -3.7,  -2.3, -1.6, -0.83,
                                      -0.37, -0.06,  2e-6,  1e-3, 0.07, 0.41,  0.77, 1.3,  1.9,
                                      2.7,   3.6,    5.2,   8.9,  41.0, 290.0, 3e4};

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return x > 30 ? x : std::log1p(std::exp(x)); }
double clipped(double x, double least, double greatest) { return std::min(std::max(x, least), greatest); }
double relu6(double x) { return clipped(x, 0, 6); }

struct PlainFunction {
  std::string_view name;
  double (*at)(double x);
};

constexpr auto kPlainFunctions = std::to_array<PlainFunction>({
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"relu6", relu6},
    {"sigmoid", sigmoid},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"silu", [](double x) { return x * sigmoid(x); }},
    {"hard_swish", [](double x) { return x * relu6(x + 3) / 6; }},
    {"gelu", [](double x) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }},
    {"gelu_tanh",
     [](double x) { return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2; }},
    {"mish", [](double x) { return x * std::tanh(softplus(x)); }},
    {"softplus", softplus},
    {"softsign", [](double x) { return x / (1 + std::abs(x)); }},
    {"log_sigmoid", [](double x) { return -softplus(-x); }},
    {"selu", [](double x) { return 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x)); }},
    {"abs", [](double x) { return std::abs(x); }},
    {"square", [](double x) { return x * x; }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"reciprocal", [](double x) { return 1 / x; }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"erf", [](double x) { return std::erf(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
});

struct NamedBinary {
  std::string_view name;
  BinaryFunction at;
};

constexpr auto kBinaryFunctions = std::to_array<NamedBinary>({
    {"add", [](double a, double b) { return a + b; }},
    {"sub", [](double a, double b) { return a - b; }},
    {"mul", [](double a, double b) { return a * b; }},
    {"div", [](double a, double b) { return a / b; }},
    {"max", [](double a, double b) { return std::max(a, b); }},
    {"min", [](double a, double b) { return std::min(a, b); }},
    {"mean", [](double a, double b) { return (a + b) / 2; }},
    {"pow", [](double a, double b) { return std::pow(a, b); }},
    {"squared_difference", [](double a, double b) { return (a - b) * (a - b); }},
    {"greater", [](double a, double b) { return a > b ? 1.0 : 0.0; }},
    {"less", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
    {"greater_or_equal", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
    {"less_or_equal", [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
});

// Spelled as TensorFlow spells them, since its converter folds the first step into the layer before.
Curve hard_sigmoid(double slope, double offset) {
  const std::string name = fmt::format("hard_sigmoid({:.4g} * x + {:.4g})", slope, offset);
  if (same_number(slope, 1.0 / 6, true)) return {{6 * slope, 6 * offset}, relu6, {1.0 / 6}, name};
  return {{slope, offset}, [](double x) { return clipped(x, 0, 1); }, {}, name};
}

Function with_parameters(std::string_view function, double alpha, double beta) {
  if (function == "clip") return [=](double x) { return clipped(x, alpha, beta); };
  if (function == "leaky_relu") return [=](double x) { return x < 0 ? alpha * x : x; };
  if (function == "elu") return [=](double x) { return x < 0 ? alpha * std::expm1(x) : x; };
  if (function == "swish") return [=](double x) { return x * sigmoid(alpha * x); };
  if (function == "celu") return [=](double x) { return x < 0 ? alpha * std::expm1(x / alpha) : x; };
  if (function == "thresholded_relu") return [=](double x) { return x > alpha ? x : 0; };
  return nullptr;
}

bool agree_at(double x, const Function& a, const Function& b, bool coarse) {
  const double left = a(x);
  const double right = b(x);
  // A function written out with exp may overflow far from zero where its closed form does not.
  if (std::abs(x) > 100 && (!std::isfinite(left) || !std::isfinite(right))) return true;
  return same_number(left, right, coarse) ||
         std::abs(left - right) < (coarse ? 6e-5 : 1e-6) * std::min(std::abs(x), 5 + std::abs(x) / 100);
}

}  // namespace

std::string in_words(const Affine& affine) {
  const std::string scaled = affine.scale == 1 ? "x" : fmt::format("{:.5g} * x", affine.scale);
  return affine.shift == 0 ? scaled
                           : fmt::format("{} {} {:.5g}", scaled, affine.shift < 0 ? '-' : '+', std::abs(affine.shift));
}

std::optional<Curve> named_curve(std::string_view function, double alpha, double beta) {
  if (function == "hard_sigmoid") return hard_sigmoid(alpha, beta);
  if (Function core = with_parameters(function, alpha, beta)) {
    const std::string name = function == "clip" ? fmt::format("clip({:.4g}, {:.4g})", alpha, beta)
                                                : fmt::format("{}({:.4g})", function, alpha);
    Curve curve{.core = core, .name = name_of_function(core, name)};
    if (function == "clip" || function == "thresholded_relu") curve.knees = {alpha, beta};
    return curve;
  }
  const auto plain = std::ranges::find(kPlainFunctions, function, &PlainFunction::name);
  if (plain == kPlainFunctions.end()) return std::nullopt;
  return Curve{.core = plain->at, .name = std::string(function)};
}

BinaryFunction binary_function(std::string_view function) {
  const auto found = std::ranges::find(kBinaryFunctions, function, &NamedBinary::name);
  return found == kBinaryFunctions.end() ? nullptr : found->at;
}

bool same_number(double a, double b, bool coarse) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= (coarse ? 2e-3 : 1e-4) * std::max(std::abs(a), std::abs(b));
}

bool same_function(const Function& a, const Function& b, bool coarse) {
  return std::ranges::all_of(kSamplePoints, [&](double x) { return agree_at(x, a, b, coarse); });
}

bool same_curve(const Curve& a, const Curve& b, bool coarse) {
  // Beyond these, a bound only stands for none.
  const double farthest = coarse ? 6e4 : 1e30;
  std::vector<double> knees;
  for (const Curve* curve : {&a, &b}) {
    for (const double knee : curve->knees) {
      const double x = (knee - curve->before.shift) / curve->before.scale;
      if (std::abs(x) < farthest) knees.push_back(x);
    }
  }
  std::ranges::sort(knees);
  const Function left = std::cref(a);
  const Function right = std::cref(b);
  const bool unscaled = a.before.is_identity() && b.before.is_identity();
  for (size_t i = 0; i < knees.size(); ++i) {
    const double next = i + 1 < knees.size() ? knees[i + 1] : knees[i] + std::abs(knees[i]) + 1;
    // At a knee itself, x > 1 and x >= 1 part.
    if (unscaled && next == knees[i] && !agree_at(next, left, right, coarse)) return false;
    const bool apart = !same_number(knees[i], next, coarse) && next - knees[i] > 1e-7;
    if (apart && !agree_at((knees[i] + next) / 2, left, right, coarse)) return false;
  }
  if (!knees.empty() && !agree_at(knees[0] - std::abs(knees[0]) - 1, left, right, coarse)) return false;
  return same_function(left, right, coarse);
}

std::string name_of_function(const Function& function, std::string otherwise) {
  for (const PlainFunction& plain : kPlainFunctions) {
    if (same_function(function, plain.at, true)) return std::string(plain.name);
  }
  const double slope = -function(-1);
  if (same_function(function, with_parameters("leaky_relu", slope, 0), true))
    return fmt::format("leaky_relu({:.4g})", slope);
  return otherwise;
}

}  // namespace shapescope::diff
