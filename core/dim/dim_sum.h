#pragma once

#include <memory>

#include "core/dim/dim.h"

namespace shapescope {

// A running sum. Unlike adding to a Dim, adding to it takes no longer for all the terms that it already holds.
class DimSum {
 public:
  DimSum();
  DimSum(DimSum&& other) noexcept;
  DimSum& operator=(DimSum&& other) noexcept;
  ~DimSum();

  // `sign` is 1 or -1. Throws ArithmeticError.
  void add(const Dim& dim, int sign = 1);
  bool is_constant() const;
  // Unknown while it has more terms than anybody could read.
  Dim value() const;

 private:
  struct Coefficients;

  int64_t constant_ = 0;
  std::unique_ptr<Coefficients> coefficients_;  // null until a symbol comes
};

}  // namespace shapescope
