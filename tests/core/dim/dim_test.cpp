#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/dim/constraints.h"
#include "core/dim/polynomial.h"

namespace shapescope {
namespace {

using Point = std::array<int64_t, 2>;

// A random expression in A and B, and the same arithmetic on plain numbers.
struct Formula {
  Dim dim;
  std::function<int64_t(Point)> value;
};

Formula random_formula(std::mt19937& random, const std::array<Dim, 2>& symbols, int depth) {
  const auto number = static_cast<int64_t>(random() % 9) - 2;
  const size_t which = random() % 2;
  if (depth == 0)
    return random() % 3 == 0 ? Formula{number, [=](Point) { return number; }}
                             : Formula{symbols[which], [=](Point at) { return at[which]; }};
  const Formula a = random_formula(random, symbols, depth - 1);
  const Formula b = random_formula(random, symbols, static_cast<int>(random() % depth));
  const auto divisor = static_cast<int64_t>(random() % 5) + 2;
  const auto rest = [=](int64_t whole) { return (whole % divisor + divisor) % divisor; };
  switch (random() % 7) {
    case 0:
      return {a.dim + b.dim, [=](Point at) { return a.value(at) + b.value(at); }};
    case 1:
      return {a.dim - b.dim, [=](Point at) { return a.value(at) - b.value(at); }};
    case 2:
      return {a.dim * b.dim, [=](Point at) { return a.value(at) * b.value(at); }};
    case 3:
      return {min(a.dim, b.dim), [=](Point at) { return std::min(a.value(at), b.value(at)); }};
    case 4:
      return {max(a.dim, b.dim), [=](Point at) { return std::max(a.value(at), b.value(at)); }};
    case 5:
      return {mod(a.dim, divisor), [=](Point at) { return rest(a.value(at)); }};
    default:
      return {floor_div(a.dim, divisor), [=](Point at) { return (a.value(at) - rest(a.value(at))) / divisor; }};
  }
}

TEST(Dim, SimplifiesWithoutChangingAnyValueAndKeepsItInRange) {
  std::mt19937 random(1);
  const std::array symbols{Dim::symbol("A"), Dim::symbol("B", {2, 40})};
  for (int round = 0; round < 1500; ++round) {
    const Formula formula = random_formula(random, symbols, 3);
    for (int trial = 0; trial < 4; ++trial) {
      const Point at{static_cast<int64_t>(random() % 30), 2 + static_cast<int64_t>(random() % 39)};
      ASSERT_EQ(evaluate(formula.dim, [&](const std::string& name) { return at[name == "A" ? 0 : 1]; }),
                formula.value(at))
          << to_string(formula.dim);
      ASSERT_TRUE(range_of(formula.dim).contains(formula.value(at))) << to_string(formula.dim);
    }
  }
}

TEST(Dim, PrintingThenParsingGivesItBack) {
  std::mt19937 random(2);
  const std::array symbols{Dim::symbol("A"), Dim::symbol("B")};
  for (int round = 0; round < 1500; ++round) {
    const Dim dim = random_formula(random, symbols, 3).dim;
    const Dim parsed = parse_dim(to_string(dim), [&](std::string_view name) { return symbols[name == "A" ? 0 : 1]; });
    ASSERT_TRUE(parsed == dim) << to_string(dim) << " came back as " << to_string(parsed);
  }
}

TEST(Dim, ReadsAsAPersonWouldWriteIt) {
  const Dim height = Dim::symbol("H");
  Dim size = height;
  for (int i = 0; i < 5; ++i) size = floor_div(size + 2 - 3, 2) + 1;
  EXPECT_EQ(to_string(size), "(H + 31) // 32");
  EXPECT_EQ(to_string(floor_div(height * 768, 64)), "12*H");
  EXPECT_EQ(to_string(Dim::unknown() + height), "?");
}

TEST(Dim, RefusesToOverflowOrDivideByZero) {
  EXPECT_THROW(Dim(kNoGreatest) + 1, ArithmeticError);
  EXPECT_THROW(Dim(-2) - kNoGreatest, ArithmeticError);
  EXPECT_THROW(Dim(kNoGreatest) * 2, ArithmeticError);
  EXPECT_THROW(Dim::symbol("H") * (int64_t{1} << 40) * (int64_t{1} << 40), ArithmeticError);
  EXPECT_THROW(floor_div(3, 0), ArithmeticError);
}

TEST(Condition, AssumesNothingOfDistinctSymbols) {
  const Dim height = Dim::symbol("H");
  EXPECT_EQ(prove(equal(height, Dim::symbol("W"))), Truth::kUnknown);
  EXPECT_EQ(prove(equal(2 * height + 1, 8)), Truth::kNo);
  EXPECT_EQ(prove(at_most(2 * floor_div(height, 2), height)), Truth::kYes);
}

TEST(ValueSet, KeepsExactlyTheValuesThatSatisfyAConditionWhereItSaysSo) {
  std::mt19937 random(3);
  const Dim symbol = Dim::symbol("A");
  for (int round = 0; round < 300; ++round) {
    const Formula left = random_formula(random, {symbol, symbol}, 2);
    const Formula right = random_formula(random, {symbol, symbol}, 2);
    const bool ordered = round % 2 == 0;
    ValueSet values;
    values.restrict(symbol, ordered ? at_least(left.dim, right.dim) : equal(left.dim, right.dim));
    for (int64_t value = 0; value < 150; ++value) {
      const int64_t difference = left.value({value, value}) - right.value({value, value});
      const bool holds = ordered ? difference >= 0 : difference == 0;
      ASSERT_TRUE(values.contains(value) == holds || (!holds && !values.exact()))
          << to_string(left.dim) << " and " << to_string(right.dim) << " at " << value;
    }
  }
}

TEST(Dim, HalvingAfterPaddingToAnEvenSizeRoundsUp) {
  const Dim height = Dim::symbol("H");
  for (const Dim& size : {height, floor_div(height, 4) + 1, floor_div(height + 2, 3)})
    EXPECT_EQ(floor_div(size + mod(size, 2), 2), ceil_div(size, 2)) << to_string(size);
}

TEST(Constraints, LearnEqualitiesAndRefuteWhatContradictsThem) {
  Constraints constraints;
  const Dim past = constraints.add_symbol("P", {}, true);
  const Dim length = constraints.add_symbol("S", {}, true);
  const Dim mask = constraints.add_symbol("T", {}, true);
  EXPECT_EQ(constraints.require(equal(mask, past + length), 0), Truth::kUnknown);
  EXPECT_EQ(to_string(constraints.resolve(mask)), "P + S");
  EXPECT_EQ(constraints.require(multiple_of(length, 4), 1), Truth::kUnknown);
  EXPECT_EQ(constraints.require(equal(length, 6), 2), Truth::kNo);
}

TEST(Constraints, NarrowASymbolWithoutChangingIt) {
  Constraints constraints;
  const Dim height = constraints.add_symbol("H", {}, true);
  const Dim half = floor_div(height, 2);
  EXPECT_EQ(constraints.require(at_least(height, 10), 0), Truth::kUnknown);
  {
    const NarrowedRanges::Scope scope(constraints.ranges());
    EXPECT_EQ(range_of(half).least, 5);
    EXPECT_EQ(max(height, 7), height);
  }
  EXPECT_EQ(range_of(half).least, 0);

  const Dim finished = constraints.finish().applied_to(half);
  EXPECT_EQ(finished, half);
  EXPECT_EQ(range_of(finished).least, 5);
  EXPECT_EQ(range_of(half).least, 0);
  EXPECT_EQ(symbols_in(finished + height).size(), 1U);
  EXPECT_EQ(prove(constraints.recorded().at(0).condition), Truth::kYes);
}

TEST(Constraints, TellApartConditionsWithOneHash) {
  Constraints constraints;
  const Dim first = constraints.add_symbol("A", {}, false);
  const Dim second = constraints.add_symbol("B", {}, false);
  const auto with_hash_of_first = [&](const Dim& dim) {
    return Dim(std::make_shared<const Polynomial>(Polynomial{dim.polynomial()->terms, first.polynomial()->digest}));
  };
  const Dim third = constraints.add_symbol("C", {}, false);
  const Condition one = not_equal(first, third);
  const Condition other = not_equal(with_hash_of_first(second), third);
  ASSERT_EQ(ConditionHash()(one), ConditionHash()(other));
  constraints.require(one, 0);
  EXPECT_FALSE(constraints.remainder(other).always);
  constraints.require(other, 1);
  EXPECT_TRUE(constraints.settle().empty());
  EXPECT_EQ(constraints.open().size(), 2U);
}

}  // namespace
}  // namespace shapescope
