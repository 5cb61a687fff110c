#include "core/analysis/typical_value.h"

#include <algorithm>

namespace shapescope {

std::optional<int64_t> typical_value(const Dim& size) {
  constexpr int64_t kTypicalSize = 256;
  if (size.is_constant()) return size.value();
  const std::vector<Dim> symbols = symbols_in(size);
  return evaluate(size, [&](const std::string& name) -> std::optional<int64_t> {
    const auto found = std::ranges::find(symbols, name, symbol_name);
    const Range range = found == symbols.end() ? Range{} : range_of(*found);
    return std::min(std::max(kTypicalSize, range.least), range.greatest);
  });
}

}  // namespace shapescope
