#include "core/dim/line.h"

#include <numeric>

#include "core/dim/polynomial.h"

namespace shapescope {
namespace {

// value + slope * k, for k from 0 to steps.
struct LinearPiece {
  int64_t value = 0;
  int64_t slope = 0;
  int64_t steps = kNoGreatest;
};

LinearPiece line_sum(const LinearPiece& a, const LinearPiece& b) {
  return {checked_add(a.value, b.value), checked_add(a.slope, b.slope), std::min(a.steps, b.steps)};
}

LinearPiece line_product(const LinearPiece& a, const LinearPiece& b) {
  const int64_t value = checked_multiply(a.value, b.value);
  if (a.slope != 0 && b.slope != 0) return {value, 0, 0};
  return {value, checked_add(checked_multiply(a.slope, b.value), checked_multiply(b.slope, a.value)),
          std::min(a.steps, b.steps)};
}

LinearPiece line_difference(const LinearPiece& a, const LinearPiece& b) { return line_sum(a, line_product(b, {-1})); }

// For a line that starts at 0 or above.
int64_t steps_not_negative(const LinearPiece& line) {
  return line.slope >= 0 ? line.steps : std::min(line.steps, -(line.value / line.slope));
}

int64_t steps_negative(const LinearPiece& line) { return steps_not_negative(line_difference({-1}, line)); }

LinearPiece line_quotient(const LinearPiece& top, const LinearPiece& bottom) {
  const int64_t value = floor_divide(top.value, bottom.value);
  if (bottom.slope != 0 || bottom.value < 0) return {value, 0, 0};
  if (top.slope % bottom.value == 0) return {value, top.slope / bottom.value, std::min(top.steps, bottom.steps)};
  const LinearPiece remainder = line_difference(top, line_product({value}, bottom));
  return {value, 0, std::min(steps_not_negative(remainder), steps_negative(line_difference(remainder, bottom)))};
}

LinearPiece line_extreme(AtomKind kind, LinearPiece a, LinearPiece b) {
  if (std::pair(a.value, a.slope) > std::pair(b.value, b.slope)) std::swap(a, b);
  LinearPiece chosen = kind == AtomKind::kMin ? a : b;
  chosen.steps = steps_not_negative(line_difference(b, a));
  return chosen;
}

LinearPiece line_of(const Dim& dim, const LinearPiece& symbol);

LinearPiece atom_line(const Atom& atom, const LinearPiece& symbol) {
  if (atom.kind == AtomKind::kSymbol) return symbol;
  LinearPiece result = line_of(atom.operands[0], symbol);
  for (size_t i = 1; i < atom.operands.size(); ++i) {
    const LinearPiece next = line_of(atom.operands[i], symbol);
    if (atom.kind == AtomKind::kFloorDiv) {
      result = line_quotient(result, next);
    } else if (atom.kind == AtomKind::kBroadcast) {
      result = line_product(line_extreme(AtomKind::kMax, result, next),
                            line_extreme(AtomKind::kMin, line_extreme(AtomKind::kMin, result, next), {1}));
    } else {
      result = line_extreme(atom.kind, result, next);
    }
  }
  return result;
}

LinearPiece line_of(const Dim& dim, const LinearPiece& symbol) {
  if (dim.is_constant()) return {dim.value()};
  LinearPiece sum;
  for (const Term& term : dim.polynomial()->terms) {
    LinearPiece product{term.coefficient};
    for (const AtomRef& factor : term.factors) product = line_product(product, atom_line(*factor, symbol));
    sum = line_sum(sum, product);
  }
  return sum;
}

Stretch relation_stretch(const Relation& relation, const LinearPiece& symbol) {
  const LinearPiece gap = line_difference(line_of(relation.left, symbol), line_of(relation.right, symbol));
  if (relation.kind == Relation::Kind::kAtLeast) {
    return {gap.value >= 0, gap.value >= 0 ? steps_not_negative(gap) : steps_negative(gap)};
  }
  const bool wants_zero = relation.kind == Relation::Kind::kEqual;
  if (gap.value == 0) return {wants_zero, gap.slope == 0 ? gap.steps : 0};
  return {!wants_zero, steps_negative(gap.value < 0 ? gap : line_product(gap, {-1}))};
}

int64_t joint_period(int64_t a, int64_t b) { return std::min(std::lcm(a, b), kMaxPeriod + 1); }

int64_t dim_period(const Dim& dim) {
  int64_t period = 1;
  for (const Term& term : terms_of(dim)) {
    for (const AtomRef& factor : term.factors) {
      int64_t inner = 1;
      for (const Dim& operand : factor->operands) inner = joint_period(inner, dim_period(operand));
      if (factor->kind == AtomKind::kFloorDiv)
        inner *= std::min(factor->operands[1].constant().value_or(1), kMaxPeriod + 1);
      period = joint_period(period, inner);
    }
  }
  return period;
}

}  // namespace

int64_t period_of(const Condition& condition) {
  int64_t period = 1;
  for (const Relation& relation : condition.any_of) {
    period = joint_period(period, joint_period(dim_period(relation.left), dim_period(relation.right)));
  }
  return period > kMaxPeriod ? 1 : period;
}

Stretch stretch_at(const Condition& condition, int64_t start, int64_t stride) {
  Stretch failing{false, kNoGreatest};
  for (const Relation& relation : condition.any_of) {
    try {
      const Stretch stretch = relation_stretch(relation, {start, stride});
      if (stretch.holds) return stretch;
      failing.further_steps = std::min(failing.further_steps, stretch.further_steps);
    } catch (const ArithmeticError&) {
      failing.further_steps = 0;
    }
  }
  return failing;
}

}  // namespace shapescope
