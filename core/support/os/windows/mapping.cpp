#include "core/support/os/mapping.h"

#include "core/support/os/windows/api.h"

namespace shapescope {

// No other program can truncate a file while it is mapped.
char* map_file(const Descriptor& file, size_t size) {
  const Descriptor section = owned_handle(CreateFileMappingW(handle_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
  if (section.get() < 0) return nullptr;
  void* start = MapViewOfFile(handle_of(section), FILE_MAP_READ, 0, 0, size);
  if (start == nullptr) note_windows_error();
  return static_cast<char*>(start);
}

void unmap_file(char* start, size_t /*size*/) { UnmapViewOfFile(start); }

// Unlocking pages that are not locked takes them out of the working set.
void release_pages(char* start, size_t size) { VirtualUnlock(start, size); }

}  // namespace shapescope
