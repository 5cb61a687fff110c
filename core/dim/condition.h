#pragma once

#include "core/dim/dim.h"

namespace shapescope {

enum class Truth : uint8_t { kNo, kYes, kUnknown };

struct Relation {
  enum class Kind : uint8_t { kEqual, kNotEqual, kAtLeast };
  Dim left;
  Kind kind;
  Dim right;
  friend bool operator==(const Relation&, const Relation&) = default;
};

// Holds when any of its relations does. Relations between integers are decided at once and not stored.
struct Condition {
  bool always = false;
  std::vector<Relation> any_of;
  // The same expressions in the same order.
  friend bool operator==(const Condition&, const Condition&) = default;
};

struct ConditionHash {
  size_t operator()(const Condition& condition) const;
};

Condition relate(const Dim& left, Relation::Kind kind, const Dim& right);
inline Condition equal(const Dim& a, const Dim& b) { return relate(a, Relation::Kind::kEqual, b); }
inline Condition not_equal(const Dim& a, const Dim& b) { return relate(a, Relation::Kind::kNotEqual, b); }
inline Condition at_least(const Dim& a, const Dim& b) { return relate(a, Relation::Kind::kAtLeast, b); }
inline Condition at_most(const Dim& a, const Dim& b) { return at_least(b, a); }
inline Condition multiple_of(const Dim& a, const Dim& b) { return equal(mod(a, b), 0); }
Condition either(Condition a, const Condition& b);
// The sizes are equal, or one is 1.
inline Condition broadcastable(const Dim& a, const Dim& b) {
  return either(either(equal(a, b), equal(a, 1)), equal(b, 1));
}

// From the symbols' ranges alone.
Truth prove(const Relation& relation);
Truth prove(const Condition& condition);
inline bool surely(const Condition& condition) { return condition.always || prove(condition) == Truth::kYes; }

// Whether a size is 1 or more wherever no symbol in it is 0.
bool positive_for_positive_symbols(const Dim& size);

std::vector<Dim> symbols_in(const Condition& condition);
// Whether every symbol is a size of the inputs, so that neither the data nor an unknown has a say.
bool follows_from_inputs(const Dim& size);
bool follows_from_inputs(const Condition& condition);
// See Dim::is_known.
bool is_known(const Condition& condition);

// a >= b, without the terms that both sides share: "T >= P + S".
Condition at_least_cancelled(const Dim& a, const Dim& b);
// Each side built anew; see substitute for a Dim.
Condition substitute(const Condition& condition, const std::function<std::optional<Dim>(const Dim& part)>& replace);

// Valid Python: "H == W or W == 1".
std::string to_string(const Condition& condition);

}  // namespace shapescope
