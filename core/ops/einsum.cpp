#include <map>

#include "core/ops/derivation.h"
#include "core/ops/linear.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

// Letters stand for themselves. The axes of an ellipsis count down to -1, so that they line up from the right.
using Subscripts = std::vector<int>;

Subscripts subscripts_of(Derivation& why, std::string_view term, int ellipsis_rank) {
  Subscripts subscripts;
  for (size_t at = 0; at < term.size(); ++at) {
    if (term.substr(at).starts_with("...")) {
      for (int i = -ellipsis_rank; i < 0; ++i) subscripts.push_back(i);
      at += 2;
    } else if (std::isalpha(static_cast<unsigned char>(term[at])) != 0) {
      subscripts.push_back(term[at]);
    } else {
      why.fail("'{}' is no term of an equation", term);
    }
  }
  return subscripts;
}

struct EinsumAxis {
  Dim size;
  std::vector<At> sources;
};

void meet_subscript(Derivation& why, EinsumAxis& axis, At source) {
  const Dim& size = why.size(source);
  if (axis.sources.empty()) {
    axis.size = size;
  } else if (axis.sources.back().operand == source.operand) {
    why.same(axis.sources.back(), source, "takes a diagonal of");
  } else {
    why.require_pair(axis.sources.back(), source, broadcastable(axis.size, size), "pairs");
    axis.size = broadcast(axis.size, size);
  }
  axis.sources.push_back(source);
}

}  // namespace

void Einsum::infer(Derivation& why) const {
  std::string text = equation;
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::vector<std::string_view> terms = split(std::string_view(text).substr(0, arrow), ',');
  if (terms.size() > why.input_count())
    why.fail("the equation has {} terms for {} inputs", terms.size(), why.input_count());

  std::map<int, EinsumAxis> axes;
  int ellipsis_rank = 0;
  for (size_t operand = 0; operand < terms.size(); ++operand) {
    const size_t letters = subscripts_of(why, terms[operand], 0).size();
    const bool open = letters != terms[operand].size();
    const size_t rank = (open ? why.shape_of_at_least(operand, letters) : why.shape(operand, letters)).size();
    ellipsis_rank = std::max(ellipsis_rank, static_cast<int>(rank - letters));
    const Subscripts subscripts = subscripts_of(why, terms[operand], static_cast<int>(rank - letters));
    if (subscripts.size() != rank) why.fail("'{}' has more than one ellipsis", terms[operand]);
    for (size_t axis = 0; axis < rank; ++axis) meet_subscript(why, axes[subscripts[axis]], {operand, axis});
  }

  Subscripts result = arrow == std::string::npos
                          ? Subscripts()
                          : subscripts_of(why, std::string_view(text).substr(arrow + 2), ellipsis_rank);
  Dim work = 1;
  for (const auto& [subscript, axis] : axes) {
    if (arrow == std::string::npos && (subscript < 0 || axis.sources.size() == 1)) result.push_back(subscript);
    work = work * axis.size;
  }
  Output out = why.output();
  for (const int subscript : result) {
    const auto found = axes.find(subscript);
    if (found == axes.end()) why.fail("the result's letter '{}' is in no input", static_cast<char>(subscript));
    out.add(found->second.size).because(subscript < 0 ? "..." : std::string(1, static_cast<char>(subscript)));
    for (const At source : found->second.sources) out.from(source, LinkKind::kKept);
  }
  if (terms.size() > 1) why.multiply_adds(work);
}

void Einsum::fields(Fields& field) { field("equation", equation); }

}  // namespace shapescope
