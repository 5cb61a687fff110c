#include "core/formats/onnx/operators.h"

#include <unordered_map>

#include "core/formats/onnx/onnx.h"
#include "core/ops/derivation.h"
#include "core/support/text.h"

namespace shapescope::onnx {
namespace {

using Domains = std::map<std::string_view, std::unordered_map<std::string_view, Translation>>;

const Domains& operator_domains() {
  static const Domains kDomains = [] {
    const std::pair<std::string_view, OperatorTable> tables[] = {{"ai.onnx", elementwise_operators()},
                                                                 {"ai.onnx", layer_operators()},
                                                                 {"ai.onnx", shaping_operators()},
                                                                 {"ai.onnx", control_operators()},
                                                                 {"ai.onnx", special_operators()},
                                                                 {"ai.onnx.ml", ml_operators()},
                                                                 {"ai.onnx.preview", preview_operators()},
                                                                 {"ai.onnx.preview.training", training_operators()},
                                                                 {"com.microsoft", microsoft_operators()},
                                                                 {"com.microsoft", microsoft_attention_operators()},
                                                                 {"com.microsoft", microsoft_special_operators()},
                                                                 {"com.microsoft.nchwc", blocked_operators()}};
    Domains domains;
    for (const auto& [domain, table] : tables) {
      for (const OperatorRow& row : table) {
        for (const std::string_view name : split(row.names, ' ')) domains[domain][name] = row.translate;
      }
    }
    return domains;
  }();
  return kDomains;
}

}  // namespace

Translation find_operator(std::string_view domain, std::string_view name) {
  const auto table = operator_domains().find(domain.empty() ? "ai.onnx" : domain);
  if (table == operator_domains().end()) return nullptr;
  const auto found = table->second.find(name);
  return found == table->second.end() ? nullptr : found->second;
}

std::map<std::string_view, std::vector<std::string_view>> known_operators() {
  std::map<std::string_view, std::vector<std::string_view>> names;
  for (const auto& [domain, table] : operator_domains()) {
    for (const auto& row : table) names[domain].push_back(row.first);
    std::ranges::sort(names[domain]);
  }
  return names;
}

Pattern signature(const Node& node, Family family, std::string text, std::vector<Pattern::Constant> constants,
                  std::string multiply_adds) {
  return {node.function(), std::move(text), std::move(constants), family, std::move(multiply_adds)};
}

OwnRule by_rank(size_t rank, Pattern of_rank, Pattern otherwise) {
  OwnRule choice{of_rank.function, of_rank.group};
  choice.rule = [rank, first = std::move(of_rank), second = std::move(otherwise)](Derivation& why) {
    (why.shape(0).size() == rank ? first : second).infer(why);
  };
  return choice;
}

}  // namespace shapescope::onnx
