#include "core/analysis/accepts.h"

#include <ranges>
#include <unordered_set>

#include "core/support/text.h"

namespace shapescope {
namespace {

// "0, 26 or 28 to 31".
std::string members_text(const Integers& members) {
  std::vector<std::string> pieces;
  for (size_t first = 0, last = 0; first < members.size(); first = ++last) {
    while (last + 1 < members.size() && members[last + 1] == members[last] + 1) ++last;
    if (last == first + 1) last = first;
    pieces.push_back(last == first ? std::to_string(members[first])
                                   : fmt::format("{} to {}", members[first], members[last]));
  }
  if (pieces.size() < 2) return join(pieces, "");
  return join(std::span(pieces).first(pieces.size() - 1), ", ") + " or " + pieces.back();
}

std::string pattern_words(const std::string& name, const PeriodicPattern& pattern) {
  const auto [least, greatest] = pattern.range;
  if (pattern.period == 1 && !pattern.range.bounded())
    return least <= 1 ? name + " is any size" : fmt::format("{} is {} or more", name, least);
  const std::string span =
      pattern.range.bounded() ? fmt::format("from {} to {}", least, greatest) : fmt::format("from {}", least);
  if (pattern.period == 1) return fmt::format("{} is {}", name, span);
  if (pattern.residues == Integers{0}) return fmt::format("{} is a multiple of {}, {}", name, pattern.period, span);
  return fmt::format("{} is {} more than a multiple of {}, {}", name, members_text(pattern.residues), pattern.period,
                     span);
}

std::string words_for(const std::string& name, const ValueSet& values) {
  constexpr size_t kMostListed = 6;
  if (values.empty()) return "no " + name + " works";
  Integers members;
  for (std::optional<int64_t> next = values.range().least; next && members.size() <= kMostListed;
       next = values.at_or_above(*next + 1))
    members.push_back(*next);
  if (members.size() <= kMostListed) return fmt::format("{} is {}", name, members_text(members));
  const ValueSet::Description description = values.describe();
  return pattern_words(name, description.pattern) +
         (description.also.empty() ? "" : ", or is " + members_text(description.also));
}

// Without the alternatives that the final ranges rule out, and with one part replaced if `part` is no number.
Condition remaining_part(const Condition& condition, const Dim& part = {}, const Dim& value = {}) {
  const auto rebuilt = [&](const Dim& side) {
    return substitute(side, [&](const Dim& seen) { return seen == part ? std::optional(value) : std::nullopt; });
  };
  Condition remaining;
  try {
    for (const auto& [left, kind, right] : condition.any_of) {
      const Condition relation = relate(rebuilt(left), kind, rebuilt(right));
      const Truth truth = prove(relation);
      if (truth == Truth::kYes) return {true};
      if (truth == Truth::kUnknown) remaining = either(remaining, relation);
    }
  } catch (const ArithmeticError&) {
    return condition;
  }
  return remaining;
}

// Whether each alternative of `known` settles the condition.
bool follows_from(const Condition& condition, const Condition& known) {
  return std::ranges::all_of(known.any_of, [&](const Relation& relation) {
    return relation.kind == Relation::Kind::kEqual &&
           (remaining_part(condition, relation.left, relation.right).always ||
            remaining_part(condition, relation.right, relation.left).always);
  });
}

// A layer that met an unknown size may have demands that we never saw.
bool saw_every_size(const Inference& inference) {
  const auto is_known = [&](ValueId value) {
    if (value == kNoValue) return true;
    const Tensor& tensor = inference.tensor(value);
    return tensor.collection || (tensor.shape && std::ranges::all_of(*tensor.shape, &Dim::is_known));
  };
  const Model& model = *inference.model;
  return std::ranges::all_of(model.main().layers,
                             [&](LayerId id) { return std::ranges::all_of(model.layers[id].outputs, is_known); });
}

}  // namespace

AcceptedSizes accepted_sizes(const Inference& inference) {
  AcceptedSizes accepted{.any = !inference.has_error()};
  Constraints constraints = inference.constraints;
  const bool complete = saw_every_size(inference);
  std::unordered_map<Dim, size_t, DimHash> places;
  for (const InputSymbol& input : inference.symbols) {
    if (input.symbol.is_constant()) continue;
    places[input.symbol] = accepted.symbols.size();
    accepted.symbols.push_back({input.name, constraints.values_of(input.symbol), complete});
  }
  const auto for_each_in = [&](const Condition& condition, const auto& visit) {
    for (const Dim& symbol : symbols_in(condition)) {
      if (const auto found = places.find(symbol); found != places.end()) visit(accepted.symbols[found->second]);
    }
  };

  constexpr size_t kMostPremises = 8;
  constexpr size_t kLongestRelation = 400;
  std::unordered_set<std::string> said;
  std::vector<Condition> stated;
  for (const Constraint& constraint : constraints.open()) {
    const bool readable = to_string(constraint.condition).size() <= kLongestRelation;
    const Condition condition = readable ? remaining_part(constraint.condition) : constraint.condition;
    if (condition.always || condition.any_of.empty()) continue;
    const std::vector<Dim> symbols = symbols_in(condition);
    const bool of_inputs = std::ranges::all_of(symbols, [&](const Dim& symbol) { return places.contains(symbol); });
    if (of_inputs && symbols.size() == 1) {
      accepted.symbols[places[symbols[0]]].values.restrict(symbols[0], condition);
      continue;
    }
    for_each_in(condition, [](AcceptedSymbol& symbol) { symbol.exact = false; });
    const auto implies = [&](const Condition& known) { return follows_from(condition, known); };
    if (!of_inputs || !readable || !said.insert(to_string(condition)).second ||
        std::ranges::any_of(stated | std::views::take(kMostPremises), implies))
      continue;
    accepted.relations.push_back(to_string(stated.emplace_back(condition)));
  }
  for (const auto& [symbol, definition] : constraints.definitions()) {
    const Dim value = constraints.resolve(definition);
    AcceptedSymbol& defined = accepted.symbols[places.at(symbol)];
    const auto twin = places.find(value);
    defined.values =
        twin != places.end() ? accepted.symbols[twin->second].values : defined.values.within(range_of(value));
    defined.exact = twin != places.end() ? accepted.symbols[twin->second].exact : defined.exact && value.is_constant();
    if (!value.is_constant())
      accepted.relations.push_back(to_string(twin != places.end() ? equal(value, symbol) : equal(symbol, value)));
  }
  for (const Constraint& constraint : constraints.recorded()) {
    if (constraint.owner != kNoLayer)
      for_each_in(constraint.condition, [&](AcceptedSymbol& symbol) { symbol.reasons.push_back(constraint); });
  }
  for (AcceptedSymbol& symbol : accepted.symbols) {
    if (!accepted.any) symbol.values = ValueSet({1, 0});
    symbol.exact = symbol.exact && symbol.values.exact();
    symbol.words = words_for(symbol.name, symbol.values);
  }
  return accepted;
}

}  // namespace shapescope
