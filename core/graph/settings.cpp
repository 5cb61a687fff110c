#include "core/graph/settings.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ops/recurrent.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

// "1e-5,2" as a reader would spell it.
std::string spelled_default(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ',')) {
    const std::optional<double> number = parse_real(item);
    items.push_back(number ? setting_text(*number) : std::string(item));
  }
  return join(items, ", ");
}

bool fits_pattern(std::string_view name, std::string_view pattern) {
  return pattern.starts_with('*') ? name.ends_with(pattern.substr(1))
                                  : name.starts_with(pattern.substr(0, pattern.size() - 1));
}

std::string shortened_setting(std::string value) {
  constexpr size_t kLongest = 400;
  constexpr size_t kShown = 80;
  if (value.size() <= kLongest) return value;
  size_t end = kShown;
  while (end > 0 && (value[end] & 0xC0) == 0x80) --end;  // not inside a UTF-8 character
  return fmt::format("{}… {}", value.substr(0, end), digest_text(value));
}

}  // namespace

std::span<const LayerSetting> settings_of(const Model& model, LayerId layer) {
  if (!model.settings || layer < 0 || layer >= std::ssize(model.settings->by_layer_)) return {};
  return model.settings->by_layer_[layer];
}

SettingTable::SettingTable(std::span<const SettingRow> rows) {
  for (const SettingRow& row : rows) {
    for (std::string_view word : split(row.words, ' ')) {
      Rule rule;
      if (word.find_first_of("+%~^") == 0) {
        rule.mark = word[0];
        word.remove_prefix(1);
      }
      const std::string_view name = word.substr(0, word.find('='));
      if (name.size() < word.size()) {
        rule.repeats = word.ends_with("...");
        if (rule.repeats) word.remove_suffix(3);
        rule.usual = spelled_default(word.substr(name.size() + 1));
      }
      for (const std::string_view op : split(row.operators, ' ')) {
        Rules& rules = by_operator_[op];
        if (mentions(name, "*")) {
          rules.by_pattern.emplace_back(name, rule);
        } else {
          rules.by_name.emplace(name, rule);
        }
      }
    }
  }
}

const SettingTable::Rule* SettingTable::find(std::string_view op, std::string_view name) const {
  for (const std::string_view key : {op, std::string_view("*")}) {
    const auto rules = by_operator_.find(key);
    if (rules == by_operator_.end()) continue;
    if (const auto named = rules->second.by_name.find(name); named != rules->second.by_name.end())
      return &named->second;
    for (const auto& [pattern, rule] : rules->second.by_pattern) {
      if (fits_pattern(name, pattern)) return &rule;
    }
  }
  return nullptr;
}

void SettingTable::state(Model& model, LayerId layer, FoundSetting found) const {
  using enum LayerSetting::Role;
  LayerSetting setting{.usual = std::move(found.usual), .role = found.asked ? kCarried : kUnknown};
  if (const Rule* rule = find(found.op, found.name)) {
    if (rule->mark == '~' || (rule->mark == '^' && found.asked)) return;
    const auto is_usual = [&](std::string_view item) { return trimmed(item) == rule->usual; };
    if (rule->repeats && (found.value.empty() || ranges::all_of(split(found.value, ','), is_usual))) return;
    if (rule->usual) setting.usual = rule->usual;
    setting.role = rule->mark == '+' ? kCarried : rule->mark == '%' ? kPrecision : kNotCarried;
  }
  if (found.value == setting.usual) return;
  setting.name = fmt::format("{}{}", found.prefix, found.name);
  setting.value = shortened_setting(std::move(found.value));
  if (!model.settings) model.settings = std::make_shared<ModelSettings>();
  std::vector<std::vector<LayerSetting>>& by_layer = model.settings->by_layer_;
  if (layer >= std::ssize(by_layer)) by_layer.resize(static_cast<size_t>(layer) + 1);
  by_layer[layer].push_back(std::move(setting));
}

std::string setting_text(double number) {
  if (number == std::floor(number) && std::abs(number) < 1e15) return std::to_string(static_cast<int64_t>(number));
  const double size = std::abs(number);
  const bool fits = size <= std::numeric_limits<float>::max() && size >= std::numeric_limits<float>::denorm_min();
  return fits ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

std::string setting_text(std::span<const double> numbers) {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const double number : numbers) items.push_back(setting_text(number));
  return join(items, ", ");
}

std::string setting_text(const Scalars& elements) {
  std::vector<std::string> items;
  items.reserve(elements.size());
  for (const Scalar& element : elements)
    items.push_back(element.is_real() ? setting_text(element.number().value_or(0)) : to_string(element));
  return shortened_setting(join(items, ", "));
}

// FNV-1a, which gives the same on every platform.
std::string digest_text(std::string_view bytes) {
  uint64_t digest = 0xcbf29ce484222325U;
  for (const char byte : paged_in(bytes)) digest = (digest ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
  return fmt::format("#{:016x}", digest);
}

bool names_its_activations(const Layer& layer) {
  return ranges::none_of(layer.steps, [](const Step& step) {
    const auto* recurrent = step.operation.as<Recurrent>();
    return recurrent != nullptr && recurrent->cell_function.empty();
  });
}

}  // namespace shapescope
