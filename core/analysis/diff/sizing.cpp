#include "core/analysis/diff/sizing.h"

#include <map>

#include "core/analysis/accepts.h"
#include "core/analysis/diff/ports.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace shapescope::diff {
namespace {

constexpr int64_t kUsualSize = 224;

// One model's inputs, while their symbols get numbers.
struct OpenInputs {
  explicit OpenInputs(const Inference& own) : inference(own) {
    for (const ValueId input : own.model->main().inputs) shapes.push_back(own.tensor(input).shape);
  }

  std::optional<int64_t> value_of(const Dim& size) const {
    if (size.is_constant()) return size.value();
    const auto found = chosen.find(to_string(size));
    return found == chosen.end() ? std::nullopt : std::optional(found->second);
  }

  void choose(const Dim& size, int64_t value) {
    if (!value_of(size)) chosen[to_string(size)] = value;
  }

  const Inference& inference;
  std::vector<std::optional<Shape>> shapes;
  std::map<std::string, int64_t> chosen;
};

// The sizes of two inputs that must be equal.
struct Alignment {
  std::vector<std::pair<Dim, Dim>> equal;
  int score = -1;
};

// The shorter shape is tried with 1s before and after it, and each in the usual orders. Equal shapes score highest.
Alignment align(const Shape& a, const Shape& b) {
  const size_t rank = std::max(a.size(), b.size());
  const size_t missing = rank - std::min(a.size(), b.size());
  Alignment best;
  for (size_t after = 0; after <= missing; ++after) {
    std::array shapes = {a, b};
    Shape& shorter = shapes[a.size() < b.size() ? 0 : 1];
    shorter.insert(shorter.end(), after, Dim(1));
    shorter.insert(shorter.begin(), missing - after, Dim(1));
    for (const Integers& order : usual_orders(rank)) {
      Alignment next{.score = 2 * static_cast<int>(kMaxRank - missing)};
      for (size_t axis = 0; axis < rank && next.score >= 0; ++axis) {
        const auto& [own, other] = next.equal.emplace_back(shapes[0][order[axis]], shapes[1][axis]);
        if (own.is_constant() && other.is_constant())
          next.score = own != other ? -1 : next.score + (own.is(1) ? 1 : 2 * static_cast<int>(rank));
        if (!own.is_constant() && !other.is_constant()) ++next.score;
      }
      if (next.score > best.score) best = next;
    }
  }
  return best;
}

std::vector<std::pair<Dim, Dim>> sizes_to_equate(const std::array<OpenInputs, 2>& both) {
  constexpr size_t kMostRivals = 64;
  std::vector<std::pair<Dim, Dim>> equal;
  const Namesakes namesakes = namesakes_of(*both[0].inference.model, *both[1].inference.model, &Graph::inputs);
  std::vector<size_t> open;
  for (size_t i = 0; i < both[1].shapes.size(); ++i) {
    if (!namesakes[1][i]) open.push_back(i);
  }
  for (size_t input = 0; input < both[0].shapes.size(); ++input) {
    const std::optional<Shape>& own = both[0].shapes[input];
    if (const std::optional<size_t> namesake = namesakes[0][input]) {
      const std::optional<Shape>& other = both[1].shapes[*namesake];
      const Alignment named = own && other ? align(*own, *other) : Alignment{};
      equal.insert(equal.end(), named.equal.begin(), named.equal.end());
      continue;
    }
    Alignment best;
    size_t place = 0;
    for (size_t i = 0; own && i < std::min(open.size(), kMostRivals); ++i) {
      const std::optional<Shape>& other = both[1].shapes[open[i]];
      const Alignment next = other ? align(*own, *other) : Alignment{};
      if (next.score > best.score) std::tie(best, place) = std::pair(next, i);
    }
    if (open.empty()) continue;
    equal.insert(equal.end(), best.equal.begin(), best.equal.end());
    open.erase(open.begin() + static_cast<ptrdiff_t>(place));
  }
  return equal;
}

void share_sizes(std::array<OpenInputs, 2>& both, const std::vector<std::pair<Dim, Dim>>& equal) {
  for (const auto& [own, other] : equal) {
    if (const std::optional<int64_t> value = both[0].value_of(own)) both[1].choose(other, *value);
    if (const std::optional<int64_t> value = both[1].value_of(other)) both[0].choose(own, *value);
  }
}

// A first axis is a batch. Says whether any other size had to be made up.
bool choose_the_rest(std::array<OpenInputs, 2>& both, const std::vector<std::pair<Dim, Dim>>& equal) {
  bool made_up = false;
  for (OpenInputs& inputs : both) {
    for (const std::optional<Shape>& shape : inputs.shapes) {
      for (size_t axis = 0; shape && axis < shape->size(); ++axis) {
        const Dim& size = (*shape)[axis];
        if (inputs.value_of(size)) continue;
        const bool is_batch = axis == 0 && shape->size() > 1;
        const Range range = range_of(size);
        inputs.choose(size, std::clamp(is_batch ? 1 : kUsualSize, range.least, std::max(range.least, range.greatest)));
        made_up = made_up || !is_batch;
        share_sizes(both, equal);
      }
    }
  }
  return made_up;
}

std::optional<Inference> infer_at_chosen(const OpenInputs& inputs, const std::stop_token& stop) {
  if (inputs.chosen.empty()) return std::nullopt;
  const Inference& before = inputs.inference;
  Bindings bindings = before.bindings;
  for (const InputSymbol& symbol : before.symbols) {
    if (const auto value = inputs.chosen.find(symbol.name); value != inputs.chosen.end())
      bindings.symbols[symbol.name] = Range::exactly(value->second);
  }
  return infer(before.model, bindings, before.edits, stop);
}

std::string chosen_sizes(const OpenInputs& inputs) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> parts;
  for (const auto& [name, value] : inputs.chosen) {
    if (parts.size() < kMostShown) parts.push_back(fmt::format("{} = {}", name, value));
  }
  return join(parts, ", ") + (inputs.chosen.size() > kMostShown ? " and more" : "");
}

Sizing sizing_at(std::array<OpenInputs, 2> both, const std::vector<std::pair<Dim, Dim>>& equal,
                 const std::stop_token& stop) {
  share_sizes(both, equal);
  share_sizes(both, equal);
  const bool made_up = choose_the_rest(both, equal);
  Sizing sizing{.inferences = {infer_at_chosen(both[0], stop), infer_at_chosen(both[1], stop)}, .made_up = made_up};
  for (size_t side = 0; side < 2; ++side) {
    if (both[side].chosen.empty()) continue;
    sizing.notes.push_back(
        fmt::format("The {} model was compared at {}.", side == 0 ? "first" : "second", chosen_sizes(both[side])));
  }
  return sizing;
}

// A size at which only the second model fails shows a difference, so only the first is asked.
bool suits(const Sizing& sizing) { return !sizing.inferences[0] || !sizing.inferences[0]->has_error(); }

}  // namespace

Sizing settle_sizes(const Inference& a, const Inference& b, const std::stop_token& stop) {
  std::array given = {OpenInputs(a), OpenInputs(b)};
  const std::vector<std::pair<Dim, Dim>> equal = sizes_to_equate(given);
  Sizing sizing = sizing_at(given, equal, stop);
  if (!sizing.made_up) return sizing;
  const std::vector<Suggestion> nearby =
      suits(sizing) ? std::vector<Suggestion>{} : nearest_working_sizes(*sizing.inferences[0], stop);
  if (!nearby.empty()) {
    const Inference working = infer(a.model, nearby.back().bindings, a.edits, stop);
    const OpenInputs found(working);
    for (size_t input = 0; input < found.shapes.size(); ++input) {
      const Shape open = given[0].shapes[input].value_or(Shape{});
      for (size_t axis = 0; axis < open.size(); ++axis)
        given[0].choose(open[axis], (*found.shapes[input])[axis].constant().value_or(kUsualSize));
    }
    sizing = sizing_at(given, equal, stop);
  }
  sizing.notes.emplace_back("Both models leave sizes open, and may differ at other sizes than these.");
  return sizing;
}

}  // namespace shapescope::diff
