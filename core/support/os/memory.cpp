#include "core/support/os/memory.h"

#include <sys/mman.h>

#include <memory>

namespace shapescope {

void prefer_huge_pages(std::span<std::byte> memory) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = memory.data();
  size_t size = memory.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
}

}  // namespace shapescope
