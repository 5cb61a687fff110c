#include "core/ops/real_functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shapescope {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return x > 30 ? x : std::log1p(std::exp(x)); }
double clipped(double x, double least, double greatest) { return std::min(std::max(x, least), greatest); }
double relu6(double x) { return clipped(x, 0, 6); }

}  // namespace

RealUnary on_reals(Unary function) {
  switch (function) {
    case Unary::kRelu:
      return [](double x) { return std::max(x, 0.0); };
    case Unary::kRelu6:
      return relu6;
    case Unary::kSigmoid:
      return sigmoid;
    case Unary::kTanh:
      return [](double x) { return std::tanh(x); };
    case Unary::kSilu:
      return [](double x) { return x * sigmoid(x); };
    case Unary::kHardSwish:
      return [](double x) { return x * relu6(x + 3) / 6; };
    case Unary::kGelu:
      return [](double x) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; };
    case Unary::kGeluTanh:
      return [](double x) {
        return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
      };
    case Unary::kMish:
      return [](double x) { return x * std::tanh(softplus(x)); };
    case Unary::kSoftplus:
      return softplus;
    case Unary::kSoftsign:
      return [](double x) { return x / (1 + std::abs(x)); };
    case Unary::kLogSigmoid:
      return [](double x) { return -softplus(-x); };
    case Unary::kSelu:
      return [](double x) { return 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * std::expm1(x)); };
    case Unary::kAbs:
      return [](double x) { return std::abs(x); };
    case Unary::kSquare:
      return [](double x) { return x * x; };
    case Unary::kSqrt:
      return [](double x) { return std::sqrt(x); };
    case Unary::kRsqrt:
      return [](double x) { return 1 / std::sqrt(x); };
    case Unary::kReciprocal:
      return [](double x) { return 1 / x; };
    case Unary::kExp:
      return [](double x) { return std::exp(x); };
    case Unary::kLog:
      return [](double x) { return std::log(x); };
    case Unary::kErf:
      return [](double x) { return std::erf(x); };
    case Unary::kSin:
      return [](double x) { return std::sin(x); };
    case Unary::kCos:
      return [](double x) { return std::cos(x); };
    case Unary::kFloor:
      return [](double x) { return std::floor(x); };
    case Unary::kCeil:
      return [](double x) { return std::ceil(x); };
    case Unary::kRound:
      return [](double x) { return std::nearbyint(x); };
    default:
      return nullptr;
  }
}

std::function<double(double)> on_reals(Unary function, double alpha, double beta) {
  switch (function) {
    case Unary::kClip:
      return [=](double x) { return clipped(x, alpha, beta); };
    case Unary::kLeakyRelu:
      return [=](double x) { return x < 0 ? alpha * x : x; };
    case Unary::kElu:
      return [=](double x) { return x < 0 ? alpha * std::expm1(x) : x; };
    case Unary::kSwish:
      return [=](double x) { return x * sigmoid(alpha * x); };
    case Unary::kCelu:
      return [=](double x) { return x < 0 ? alpha * std::expm1(x / alpha) : x; };
    case Unary::kThresholdedRelu:
      return [=](double x) { return x > alpha ? x : 0; };
    default:
      return nullptr;
  }
}

RealBinary on_reals(Binary function) {
  switch (function) {
    case Binary::kAdd:
      return [](double a, double b) { return a + b; };
    case Binary::kSub:
      return [](double a, double b) { return a - b; };
    case Binary::kMul:
      return [](double a, double b) { return a * b; };
    case Binary::kDiv:
      return [](double a, double b) { return a / b; };
    case Binary::kMax:
      return [](double a, double b) { return std::max(a, b); };
    case Binary::kMin:
      return [](double a, double b) { return std::min(a, b); };
    case Binary::kMean:
      return [](double a, double b) { return (a + b) / 2; };
    case Binary::kPow:
      return [](double a, double b) { return std::pow(a, b); };
    case Binary::kSquaredDifference:
      return [](double a, double b) { return (a - b) * (a - b); };
    case Binary::kGreater:
      return [](double a, double b) { return a > b ? 1.0 : 0.0; };
    case Binary::kLess:
      return [](double a, double b) { return a < b ? 1.0 : 0.0; };
    case Binary::kGreaterOrEqual:
      return [](double a, double b) { return a >= b ? 1.0 : 0.0; };
    case Binary::kLessOrEqual:
      return [](double a, double b) { return a <= b ? 1.0 : 0.0; };
    case Binary::kMod:
      return [](double a, double b) { return a - std::floor(a / b) * b; };
    case Binary::kFmod:
      return [](double a, double b) { return std::fmod(a, b); };
    default:
      return nullptr;
  }
}

}  // namespace shapescope
