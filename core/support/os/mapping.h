#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/support/os/descriptor.h"

// What MappedFile needs of each system.
namespace shapescope {

// The record of a mapping. A signal handler reads these, so they take no lock.
struct MappedRange {
  std::atomic<bool> taken;
  std::atomic<char*> start;
  std::atomic<size_t> size;
  std::atomic<bool> faulted;  // a part could not be read
  std::atomic<int> descriptor;
};

// The mapping that holds this address, if any.
MappedRange* mapped_range_at(const void* address);

struct PlaceInFile {
  int descriptor;
  uint64_t offset;
};

// Where the bytes lie, if they are part of a mapping.
std::optional<PlaceInFile> place_in_mapped_file(std::string_view bytes);

// Null, with errno set, if the file cannot be mapped.
char* map_file(const Descriptor& file, size_t size);
void unmap_file(char* start, size_t size);
// Advice that the pages read so far are no longer needed.
void release_pages(char* start, size_t size);

}  // namespace shapescope
