#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/dim/narrowed_ranges.h"
#include "core/dim/value_set.h"

namespace shapescope {

struct Constraint {
  Condition condition;
  int owner;  // whoever required it
};

// Something that a layer needs of the sizes, or may need, and that no constraint stands for.
struct Unchecked {
  enum class Cause : uint8_t {
    kNoRule,
    kUnknownSize,
    kDataSize,  // a condition on a size that the data decide
    kIndices,   // computed indices whose ends are not known
    kBranch,    // the data choose between branches that need different sizes
    kLoop,      // a condition on steps that may not run
  };
  Cause cause;
  int owner;
  Condition condition;  // on the inputs' symbols; without relations if it cannot be said
};

// What one inference has learned about its symbols. It narrows their ranges as conditions come in.
class Constraints {
 public:
  // With `usually_positive`, expressions hold at 0 too, but 0 is not reported and cannot be the only solution.
  Dim add_symbol(std::string name, Range range, bool usually_positive);
  // A size that depends on the data, named n1, n2...
  Dim add_data_symbol(Range range);

  // kYes: it always holds. kNo: it cannot. kUnknown: it is recorded, and from now on assumed.
  Truth require(const Condition& condition, int owner);

  // What require() would add, without recording it: always true if it follows, and false if it cannot hold.
  Condition remainder(const Condition& condition);
  void leave_unchecked(Unchecked unchecked);

  // The expression in the light of everything learned so far.
  Dim resolve(const Dim& dim);
  // Grows whenever resolve() might answer differently.
  int revision() const { return revision_; }

  // Goes over the open constraints again, and returns those that turned out impossible.
  std::vector<Constraint> settle();
  // Takes 0 out of the usually positive symbols. Nothing may be required afterwards. The final ranges are applied to
  // the expressions kept here, and handed over for the caller to apply to its own.
  [[nodiscard]] NarrowedRanges finish();

  // Until finish(), range_of, prove and arithmetic know what was learned only within a Scope of these.
  const NarrowedRanges& ranges() const { return ranges_; }

  const ValueSet& values_of(const Dim& symbol) const;
  // Symbols that turned out to be an expression in others.
  const std::vector<std::pair<Dim, Dim>>& definitions() const { return definitions_; }
  // Those that narrowed a symbol or are still open, in the order they came.
  const std::vector<Constraint>& recorded() const { return recorded_; }
  // Those that tie several symbols together.
  const std::vector<Constraint>& open() const { return open_; }
  const std::vector<Unchecked>& unchecked() const { return unchecked_; }

 private:
  struct Facts {
    ValueSet values;
    bool usually_positive = false;
    size_t order = SIZE_MAX;  // of declaration
    std::vector<Condition> conditions;
  };

  Facts& facts_of(const Dim& symbol);
  Condition simplified(const Condition& condition);
  Truth assume(const Condition& condition, int owner);
  Truth restrict(const Dim& symbol, const Condition& condition);
  std::optional<Truth> define(const Relation& equality, int owner);
  bool may_define(const Dim& part, const Dim& value);
  void tighten_bounds(const Condition& condition);
  std::optional<Dim> rewritten(const Dim& part);
  void set_values(const Dim& symbol, ValueSet values);
  void learned();

  NarrowedRanges ranges_;
  std::unordered_map<Dim, Facts, DimHash> facts_;
  std::unordered_map<Dim, Dim, DimHash> rewrites_;
  std::unordered_map<Dim, Dim, DimHash> resolved_;
  std::unordered_set<Condition, ConditionHash> assumed_;
  std::unordered_set<std::string> names_;
  std::vector<std::pair<Dim, Dim>> definitions_;
  std::vector<Constraint> recorded_;
  std::vector<Constraint> open_;
  std::vector<Unchecked> unchecked_;
  std::vector<Dim> not_negative_;  // what the open inequalities say
  int data_symbols_ = 0;
  int revision_ = 0;
  int resolve_depth_ = 0;
  bool finished_ = false;
};

}  // namespace shapescope
