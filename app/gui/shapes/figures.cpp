#include "app/gui/shapes/figures.h"

#include <algorithm>

#include "core/analysis/cost.h"
#include "core/drawing/example_size.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

std::optional<int64_t> example_of(const Inference& inference, const InputSymbol& symbol) {
  return symbol.axes.empty() ? std::nullopt : drawing::example_size(inference, symbol.axes.front());
}

std::string rounded_text(const Dim& figure, Unit unit) {
  return unit == Unit::kBytes ? bytes_text(figure) : count_text(figure);
}

// "3.86 G × N", as for most models that leave only the batch open.
std::optional<std::string> multiple_text(const Dim& figure, Unit unit) {
  const std::vector<Dim> symbols = symbols_in(figure);
  if (symbols.size() != 1) return std::nullopt;
  const std::optional<int64_t> each = evaluate(figure, [](const std::string&) { return std::optional<int64_t>(1); });
  if (each.value_or(0) <= 1 || figure != symbols[0] * *each) return std::nullopt;
  return fmt::format("{} × {}", rounded_text(*each, unit), symbols[0]);
}

}  // namespace

double example_value(const Inference& inference, const Dim& figure) {
  if (figure.is_constant()) return static_cast<double>(figure.value());
  const auto size_of = [&](const std::string& name) {
    const auto symbol = std::ranges::find(inference.symbols, name, &InputSymbol::name);
    return symbol == inference.symbols.end() ? std::nullopt : example_of(inference, *symbol);
  };
  return static_cast<double>(evaluate(figure, size_of).value_or(0));
}

std::string example_sizes_text(const Inference& inference) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> sizes;
  for (const InputSymbol& symbol : inference.symbols) {
    const std::optional<int64_t> size = example_of(inference, symbol);
    if (symbol.symbol.is_constant() || !size) continue;
    if (sizes.size() == kMostNamed) return join(sizes, ", ") + "…";
    sizes.push_back(fmt::format("{} = {}", printable(symbol.name), *size));
  }
  return join(sizes, ", ");
}

std::string figure_text(const Inference& inference, const Dim& figure, Unit unit, size_t longest) {
  std::string text = rounded_text(figure, unit);
  if (figure.is_constant() || !figure.is_known()) return text;
  if (auto multiple = multiple_text(figure, unit); multiple && multiple->size() <= longest) return *multiple;
  // "B" after a formula would read as a symbol.
  if (text.size() <= longest) return unit == Unit::kBytes ? to_string(figure) + " bytes" : text;
  const double example = example_value(inference, figure);
  if (example <= 0) return "varies";
  return std::string(kAbout) + (unit == Unit::kBytes ? short_bytes(example) : short_count(example));
}

std::string exact_text(const Dim& figure) {
  std::string text = to_string(figure);
  if (!figure.is_constant()) return text;
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

}  // namespace shapescope::gui::shapes
