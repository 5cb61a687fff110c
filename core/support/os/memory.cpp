#include "core/support/os/memory.h"

#include <malloc.h>
#include <sys/mman.h>

#include <memory>

namespace shapescope {

void keep_freed_memory() {
  // The highest values that glibc would reach by itself.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void prefer_huge_pages(std::span<std::byte> memory) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = memory.data();
  size_t size = memory.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
}

}  // namespace shapescope
