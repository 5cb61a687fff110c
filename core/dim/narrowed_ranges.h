#pragma once

#include <unordered_map>

#include "core/dim/dim.h"

namespace shapescope {

struct Atom;

// The ranges that one inference has found for its symbols. A symbol itself keeps the range that it was made with.
class NarrowedRanges {
 public:
  // Arithmetic on Dims simplifies by ranges, and an operator cannot be passed them. So while a Scope lives, it gives
  // these ranges to range_of, prove and the operators, on its own thread only.
  class Scope {
   public:
    explicit Scope(const NarrowedRanges& ranges);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const NarrowedRanges* outer_;
  };

  bool empty() const { return symbols_.empty(); }
  // Whether any of the symbols is a SymbolKind::kUnknown.
  bool has_unknown() const;
  Range of(const Atom& symbol) const;
  // Returns whether the range is a new one.
  bool narrow(const Dim& symbol, Range range);

  // An equal expression whose symbols were made with these ranges, so that it needs no Scope. Nothing is simplified.
  Dim applied_to(const Dim& dim);

 private:
  std::shared_ptr<const Atom> applied_to(const std::shared_ptr<const Atom>& atom);

  std::unordered_map<uint64_t, std::shared_ptr<const Atom>> symbols_;  // by serial: the copy with the narrower range
  uint64_t symbol_bits_ = 0;                                           // of all of them
  std::unordered_map<Dim, Dim, DimHash> applied_;
};

}  // namespace shapescope
