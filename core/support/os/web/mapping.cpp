#include "core/support/os/mapping.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/support/os/paging.h"

// A mapping is address space, of which the browser gives memory only to what is written. After the file's bytes come
// marks of the pages that have been read. One thread reads a mapping at a time.
namespace shapescope {
namespace {

constexpr size_t kPageBytes = 64 << 10;

size_t pages_in(size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes; }

void read_pages(MappedRange& range, size_t first, size_t end) {
  constexpr size_t kMostAtOnce = size_t{16} << 20;
  const size_t last_byte = std::min<size_t>(end * kPageBytes, range.size);
  for (size_t done = first * kPageBytes; done < last_byte;) {
    const ssize_t count =
        pread(range.descriptor, range.start + done, std::min(last_byte - done, kMostAtOnce), static_cast<off_t>(done));
    if (count <= 0) {
      range.faulted = true;
      std::memset(range.start + done, 0, last_byte - done);
      return;
    }
    done += count;
  }
}

}  // namespace

char* map_file(const Descriptor& /*file*/, size_t size) {
  char* start = static_cast<char*>(std::malloc(size + pages_in(size)));
  if (start == nullptr) errno = ENOMEM;
  if (start != nullptr) std::memset(start + size, 0, pages_in(size));
  return start;
}

void unmap_file(char* start, size_t /*size*/) { std::free(start); }

void release_pages(char* /*start*/, size_t /*size*/) {}

void page_in(std::string_view bytes) {
  MappedRange* range = bytes.empty() ? nullptr : mapped_range_at(bytes.data());
  if (range == nullptr) return;
  const size_t offset = bytes.data() - range->start;
  char* const marks = range->start + range->size;
  char* const end = marks + pages_in(std::min<size_t>(offset + bytes.size(), range->size));
  for (char* first = marks + offset / kPageBytes; (first = std::find(first, end, 0)) != end;) {
    char* const after = std::find(first, end, 1);
    read_pages(*range, first - marks, after - marks);
    std::fill(first, after, 1);
  }
}

}  // namespace shapescope
