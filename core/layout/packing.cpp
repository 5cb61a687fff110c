#include "core/layout/packing.h"

#include <cstring>
#include <vector>

#include "core/support/error.h"

namespace shapescope {
namespace {

void check_byte_count(std::string_view data, int64_t expected, const Layout& layout) {
  if (std::ssize(data) != expected) {
    fail("the tensor takes {} bytes as {}, but the data has {}", expected, layout.name, data.size());
  }
}

// Calls visit(logical byte, stored byte) for each element. An offset is a sum of one term for each logical axis, so a
// row along the last axis is a base plus a table that every row shares.
template <typename Visit>
void visit_elements(const Placement& placement, Visit visit) {
  const std::vector<int64_t>& shape = placement.logical_shape();
  const int64_t width = placement.element_bytes();
  std::vector<int64_t> element(shape.size());
  std::vector<int64_t> row(shape.back());
  for (int64_t& stored : row) {
    stored = placement.offset_of(element) * width;
    ++element.back();
  }
  element.back() = 0;
  for (int64_t logical = 0; logical < placement.logical_elements() * width;) {
    const int64_t base = placement.offset_of(element) * width;
    for (const int64_t stored : row) {
      visit(logical, base + stored);
      logical += width;
    }
    for (size_t axis = shape.size() - 1; axis-- > 0;) {
      if (++element[axis] < shape[axis]) break;
      element[axis] = 0;
    }
  }
}

}  // namespace

std::string pack(const Placement& placement, std::string_view logical) {
  const int64_t width = placement.element_bytes();
  check_byte_count(logical, placement.logical_elements() * width, placement.from());
  std::string stored(placement.bytes(), '\0');
  visit_elements(placement, [&](int64_t from, int64_t to) { std::memcpy(&stored[to], &logical[from], width); });
  return stored;
}

std::string unpack(const Placement& placement, std::string_view stored) {
  const int64_t width = placement.element_bytes();
  check_byte_count(stored, placement.bytes(), placement.to());
  std::string logical(placement.logical_elements() * width, '\0');
  visit_elements(placement, [&](int64_t to, int64_t from) { std::memcpy(&logical[to], &stored[from], width); });
  return logical;
}

}  // namespace shapescope
