#include "core/dim/dim_sum.h"

#include <cassert>
#include <map>

#include "core/dim/polynomial.h"

namespace shapescope {

struct DimSum::Coefficients {
  struct ByFactors {
    bool operator()(const Term& a, const Term& b) const { return compare_factors(a, b) < 0; }
  };
  std::map<Term, int64_t, ByFactors> of_term;  // none is 0
};

DimSum::DimSum() = default;
DimSum::DimSum(DimSum&& other) noexcept = default;
DimSum& DimSum::operator=(DimSum&& other) noexcept = default;
DimSum::~DimSum() = default;

void DimSum::add(const Dim& dim, int sign) {
  assert(sign == 1 || sign == -1);
  constant_ = checked_add(constant_, checked_multiply(constant_term(dim), sign));
  if (dim.is_constant()) return;
  if (!coefficients_) coefficients_ = std::make_unique<Coefficients>();
  for (const Term& term : dim.polynomial()->terms) {
    if (term.factors.empty()) continue;
    const auto place = coefficients_->of_term.try_emplace(term, 0).first;
    place->second = checked_add(place->second, term.coefficient * sign);
    if (place->second == 0) coefficients_->of_term.erase(place);
  }
}

bool DimSum::is_constant() const { return !coefficients_ || coefficients_->of_term.empty(); }

Dim DimSum::value() const {
  constexpr size_t kMostTerms = 600;
  if (is_constant()) return constant_;
  if (coefficients_->of_term.size() > kMostTerms) return Dim::unknown();
  Terms terms;
  terms.reserve(coefficients_->of_term.size() + 1);
  for (const auto& [term, coefficient] : coefficients_->of_term) terms.push_back({coefficient, term.factors});
  terms.push_back({constant_, {}});
  return from_terms(std::move(terms));
}

}  // namespace shapescope
