#pragma once

#include <fmt/core.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dim/range.h"
#include "core/support/error.h"

namespace shapescope {

struct Polynomial;

// Thrown when arithmetic leaves 64 bits or divides by zero.
class ArithmeticError : public Error {
 public:
  using Error::Error;
};

enum class SymbolKind : uint8_t {
  kInput,    // a size that the caller chooses
  kData,     // a size that depends on the values in a tensor
  kUnknown,  // a size that we failed to work out; it has an identity and a range, but no name
};

// An integer, or an immutable canonical polynomial over symbols, floor divisions, minima and maxima.
// Dims share no table, so those of a finished inference may be kept and combined on any thread.
class Dim {
 public:
  Dim() = default;
  template <std::integral Integer>
  Dim(Integer value) : value_(static_cast<int64_t>(value)) {}
  explicit Dim(std::shared_ptr<const Polynomial> polynomial) : polynomial_(std::move(polynomial)) {}

  // Each call makes a new symbol, whatever its name.
  static Dim symbol(std::string name, Range range = {}, SymbolKind kind = SymbolKind::kInput);
  static Dim unknown(Range range = {});

  bool is_constant() const { return !polynomial_; }
  bool is(int64_t number) const { return is_constant() && value_ == number; }
  std::optional<int64_t> constant() const { return is_constant() ? std::optional(value_) : std::nullopt; }
  // Only for a constant.
  int64_t value() const { return value_; }
  // False if any part is a SymbolKind::kUnknown.
  bool is_known() const { return is_constant() || polynomial_is_known(); }
  const Polynomial* polynomial() const { return polynomial_.get(); }

  // The same expression. For equal values, use prove(equal(a, b)).
  friend bool operator==(const Dim& a, const Dim& b);

 private:
  bool polynomial_is_known() const;

  int64_t value_ = 0;
  std::shared_ptr<const Polynomial> polynomial_;
};

// The general cases. Most sizes are numbers, so the operators below work those out in line.
Dim polynomial_sum(const Dim& a, const Dim& b);
Dim polynomial_difference(const Dim& a, const Dim& b);
Dim polynomial_product(const Dim& a, const Dim& b);

inline Dim operator+(const Dim& a, const Dim& b) {
  int64_t sum = 0;
  if (a.is_constant() && b.is_constant() && !__builtin_add_overflow(a.value(), b.value(), &sum)) return sum;
  return polynomial_sum(a, b);
}

inline Dim operator-(const Dim& a, const Dim& b) {
  int64_t rest = 0;
  if (a.is_constant() && b.is_constant() && !__builtin_sub_overflow(a.value(), b.value(), &rest)) return rest;
  return polynomial_difference(a, b);
}

inline Dim operator*(const Dim& a, const Dim& b) {
  int64_t product = 0;
  if (a.is_constant() && b.is_constant() && !__builtin_mul_overflow(a.value(), b.value(), &product)) return product;
  return polynomial_product(a, b);
}

Dim operator-(const Dim& a);
// Python's // and %.
Dim floor_div(const Dim& a, const Dim& b);
Dim mod(const Dim& a, const Dim& b);
// For a positive divisor.
Dim ceil_div(const Dim& a, const Dim& b);
Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);
// The size that two compatible sizes broadcast to: the one that is not 1.
Dim broadcast(const Dim& a, const Dim& b);

// Holds every value that the expression can take; not always the tightest such range.
Range range_of(const Dim& dim);

// The number of nodes; 0 for a constant.
int complexity(const Dim& dim);
size_t hash_of(const Dim& dim);

struct DimHash {
  size_t operator()(const Dim& dim) const { return hash_of(dim); }
};

// The distinct symbols in an expression.
std::vector<Dim> symbols_in(const Dim& dim);
// Only for a lone symbol.
const std::string& symbol_name(const Dim& symbol);
SymbolKind symbol_kind(const Dim& symbol);

// Builds the expression anew. `replace` sees each symbol, division, minimum and maximum, and may give another value.
Dim substitute(const Dim& dim, const std::function<std::optional<Dim>(const Dim& part)>& replace);

// The value with each named symbol set as `value_of` says; nothing if one stays open or the arithmetic fails.
std::optional<int64_t> evaluate(const Dim& dim,
                                const std::function<std::optional<int64_t>(const std::string&)>& value_of);

// Valid Python, such as "(H + 31) // 32", or "?" where the size is not known.
std::string to_string(const Dim& dim);

// Reads what to_string writes. `lookup` gives the value of each name. Throws Error on bad syntax.
Dim parse_dim(std::string_view text, const std::function<Dim(std::string_view name)>& lookup);

// Any text as a Python identifier: "batch size" becomes "batch_size".
std::string as_identifier(std::string_view text);

// Lets fmt print any type that has a to_string.
template <typename T>
struct ToStringFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", to_string(value));
  }
};

}  // namespace shapescope

template <>
struct fmt::formatter<shapescope::Dim> : shapescope::ToStringFormatter<shapescope::Dim> {};
