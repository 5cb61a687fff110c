#pragma once

#include <functional>
#include <iterator>

#include "core/ops/derivation.h"

// A shared operation whose shape rule a format adds to.
namespace shapescope {

// It keeps Op's kind and parameters, so edits, analyses and Operation::as() take it for an Op.
template <typename Op>
struct Specialized : Op {
  std::function<void(const Op& op, Derivation& why)> rule;

  void infer(Derivation& why) const { rule(*this, why); }
};

// `rule` runs in place of Op::infer(), which it may call. It is given the operation as it stands after edits.
template <typename Op, typename Rule>
Specialized<Op> with_rule(Op op, Rule rule) {
  return {std::move(op), std::move(rule)};
}

// Runs the operation's own rule, and takes back the weights that it implies, to be restated in other shapes.
template <typename Op>
std::vector<ImpliedWeight> infer_without_weights(const Op& op, Derivation& why) {
  std::vector<ImpliedWeight>& all = why.implied_weights();
  const auto earlier = std::ssize(all);
  op.infer(why);
  std::vector<ImpliedWeight> own(std::make_move_iterator(all.begin() + earlier), std::make_move_iterator(all.end()));
  all.erase(all.begin() + earlier, all.end());
  return own;
}

}  // namespace shapescope
