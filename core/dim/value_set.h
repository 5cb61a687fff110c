#pragma once

#include "core/dim/condition.h"

namespace shapescope {

// A value is in the pattern when it lies in the range and its remainder by the period is one of the residues.
struct PeriodicPattern {
  Range range;
  int64_t period = 1;
  std::vector<int64_t> residues;
};

// An eventually periodic set of sizes: the values that one symbol may take.
class ValueSet {
 public:
  explicit ValueSet(Range range = {});

  bool empty() const { return runs_.empty(); }
  bool contains(int64_t value) const;
  Range range() const;
  // The nearest member, `value` itself included.
  std::optional<int64_t> at_or_above(int64_t value) const;
  std::optional<int64_t> at_or_below(int64_t value) const;

  // In rising order; nothing if there are more than `most`.
  std::optional<std::vector<int64_t>> members(size_t most) const;
  // False once a condition was too hard to solve, so that some members may not satisfy it.
  bool exact() const { return exact_; }

  ValueSet within(Range range) const;
  // Removes the values of `symbol` that fail a condition in that symbol alone. Returns whether any went.
  bool restrict(const Dim& symbol, const Condition& condition);

  // The pattern that the larger members follow, with its shortest period, and any members below its range.
  struct Description {
    PeriodicPattern pattern;
    std::vector<int64_t> also;
    bool complete = true;  // otherwise the pattern only bounds the set
  };
  Description describe() const;

 private:
  // first, first + period, ... up to last, which is a member or kNoGreatest.
  struct Run {
    int64_t first;
    int64_t last;
    friend auto operator<=>(const Run&, const Run&) = default;
  };
  std::vector<Run> runs_with_period(int64_t period) const;
  void keep_satisfying(Run run, const Dim& symbol, const Condition& condition, int& effort_left);

  int64_t period_ = 1;
  std::vector<Run> runs_;
  bool exact_ = true;
};

}  // namespace shapescope
