#pragma once

#include "core/formats/onnx/node.h"
#include "core/ops/pattern.h"

// The shared operations take a list of numbers in any shape, and never see scales or zero points. The runtime is
// stricter, and tests/oracles/onnx_operands.py asks it how.
namespace shapescope::onnx {

// Has the node demand the ranks and lengths that the runtime demands of its inputs, where its steps do not.
// May throw BadNode.
void add_input_check(Node& node);

using Check = std::function<void(Derivation& why)>;

struct CheckRow {
  std::string_view names;  // those of com.microsoft start with "ms."
  // A word for each input: "_" for any shape, the ranks that it may have, "2+" for 2 or more, "s" for a scalar or a
  // list of one, "z" for the same but only a scalar if it is stored, "e" for one element at any rank.
  std::string_view ranks;
  // What more there is to check. It may give an empty function.
  Check (*lengths)(const Node& node) = nullptr;
};

std::span<const CheckRow> standard_checks();
std::span<const CheckRow> microsoft_checks();

// `word` is as in CheckRow::ranks.
void require_rank(Derivation& why, size_t input, std::string_view word);

// By a signature without outputs; see Pattern.
Check fits(const std::string& inputs, std::vector<Pattern::Constant> constants = {}, const std::string& demands = "");
// The first where the input has this rank, else the second.
Check fits_by_rank(size_t rank, Check of_rank, Check otherwise, size_t input = 0);

// The same signature for every node.
template <const std::string_view& Inputs>
Check always(const Node&) {
  static const Check kCheck = fits(std::string(Inputs));
  return kCheck;
}

}  // namespace shapescope::onnx
