#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/layout/placement.h"

namespace shapescope {

// One step of working out where an element lies: c1 = c // 16 = 35 // 16 = 2.
struct IndexStep {
  std::string name;
  std::string formula;
  std::string worked;  // the formula with its numbers; empty where that would only repeat the value
  std::string value;

  std::string line() const;
};

// From a logical index to the stored index, the offset and the byte. Throws Error for an index outside the shape.
std::vector<IndexStep> index_arithmetic(const Placement& placement, std::span<const int64_t> element);

// Why no element lies at this offset, which must be padding.
std::string padding_reason(const Placement& placement, int64_t offset);

// "(0, 2, 5, 7)".
std::string index_text(std::span<const int64_t> index);

// "1×3×224×224".
std::string sizes_text(std::span<const int64_t> sizes);

// "N, C1, H, W, C0".
std::string stored_axis_names(const Placement& placement);

}  // namespace shapescope
