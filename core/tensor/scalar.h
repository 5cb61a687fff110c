#pragma once

#include "core/dim/dim.h"
#include "core/tensor/element_type.h"
#include "core/tensor/lineage.h"

namespace shapescope {

// One element of a small tensor: unknown, a floating-point number, or an exact fraction that may be symbolic.
// Booleans are 0 and 1.
class Scalar {
 public:
  Scalar() = default;
  Scalar(Dim whole, AxisRef from = {}) : origin(from), kind_(Kind::kExact), numerator_(std::move(whole)) {}
  static Scalar real(double number);
  // The denominator is positive.
  static Scalar fraction(const Dim& numerator, const Dim& denominator);

  bool has_value() const { return kind_ != Kind::kUnknown; }
  bool is_real() const { return kind_ == Kind::kReal; }
  // Its value, if that is a number.
  std::optional<double> number() const;
  // Its value, if that is whole.
  std::optional<Dim> whole() const;
  std::optional<int64_t> integer() const;
  // Numerator and denominator. A floating-point number has them only if a short binary fraction holds it exactly.
  std::optional<std::pair<Dim, Dim>> ratio() const;

  friend bool operator==(const Scalar& a, const Scalar& b);

  // The axis whose size this was computed from, if any.
  AxisRef origin;

 private:
  enum class Kind : uint8_t { kUnknown, kExact, kReal };
  Kind kind_ = Kind::kUnknown;
  double real_ = 0;
  Dim numerator_;
  Dim denominator_ = 1;
};

std::string to_string(const Scalar& scalar);

}  // namespace shapescope
