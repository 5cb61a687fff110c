#include "core/tensor/scalar.h"

#include <cmath>
#include <numeric>

namespace shapescope {
namespace {

// Sizes are taken to be below 2^24, and short fractions keep their products with them exact in float32.
constexpr int64_t kShortDenominator = 1024;
constexpr double kLargestWhole = 9.2e18;

}  // namespace

Scalar Scalar::real(double number) {
  Scalar scalar;
  scalar.kind_ = Kind::kReal;
  scalar.real_ = number;
  return scalar;
}

Scalar Scalar::fraction(const Dim& numerator, const Dim& denominator) {
  const Dim quotient = floor_div(numerator, denominator);
  if (quotient * denominator == numerator) return {quotient};
  Scalar scalar(numerator);
  scalar.denominator_ = denominator;
  return scalar;
}

std::optional<double> Scalar::number() const {
  if (kind_ == Kind::kReal) return real_;
  if (kind_ == Kind::kUnknown || !numerator_.is_constant() || !denominator_.is_constant()) return std::nullopt;
  return static_cast<double>(numerator_.value()) / static_cast<double>(denominator_.value());
}

std::optional<Dim> Scalar::whole() const {
  if (kind_ == Kind::kExact && denominator_.is(1)) return numerator_;
  if (kind_ == Kind::kReal && std::abs(real_) < kLargestWhole && std::floor(real_) == real_)
    return static_cast<int64_t>(real_);
  return std::nullopt;
}

std::optional<int64_t> Scalar::integer() const {
  const std::optional<Dim> value = whole();
  return value ? value->constant() : std::nullopt;
}

std::optional<std::pair<Dim, Dim>> Scalar::ratio() const {
  if (kind_ == Kind::kExact) return std::pair(numerator_, denominator_);
  if (kind_ == Kind::kUnknown || !(std::abs(real_) < 0x1p40)) return std::nullopt;
  const std::optional<int64_t> scaled = real(real_ * kShortDenominator).integer();
  if (!scaled) return std::nullopt;
  const int64_t common = std::gcd(*scaled, kShortDenominator);
  return std::pair<Dim, Dim>(*scaled / common, kShortDenominator / common);
}

bool operator==(const Scalar& a, const Scalar& b) {
  return a.kind_ == b.kind_ && a.real_ == b.real_ && a.numerator_ == b.numerator_ && a.denominator_ == b.denominator_;
}

std::string to_string(const Scalar& scalar) {
  if (scalar.is_real()) return fmt::format("{:.7g}", *scalar.number());
  if (const std::optional<Dim> whole = scalar.whole()) return to_string(*whole);
  const auto ratio = scalar.ratio();
  return ratio ? fmt::format("({}) / ({})", ratio->first, ratio->second) : "?";
}

}  // namespace shapescope
