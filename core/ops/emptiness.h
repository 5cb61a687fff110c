#pragma once

#include "core/dim/condition.h"
#include "core/tensor/tensor.h"

// For demands that an empty tensor escapes. An input's own size counts as not 0 in them, so that they stay plain
// conditions that later rules can use.
namespace shapescope {

inline Condition vanishes(const Dim& size) {
  if (size.is_constant()) return equal(size, 0);
  const bool is_chosen = symbols_in(size) == Shape{size} && symbol_kind(size) == SymbolKind::kInput;
  return is_chosen || range_of(size).least > 0 ? Condition{} : equal(size, 0);
}

inline Condition vanishes(const Shape& shape) {
  Condition any;
  for (const Dim& size : shape) any = either(std::move(any), vanishes(size));
  return any;
}

}  // namespace shapescope
