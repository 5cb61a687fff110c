#include "core/support/os/memory.h"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace shapescope {

void prefer_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef __linux__
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = memory.data();
  size_t size = memory.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace shapescope
