#include "core/support/os/mapping.h"

#include <sys/mman.h>

#include <csignal>
#include <mutex>

namespace shapescope {
namespace {

struct sigaction earlier_bus_action;

// Touching a page past the end of a truncated file raises SIGBUS. Zeros take the mapping's place, and the read goes on.
void on_bus_error(int signal, siginfo_t* info, void* context) {
  if (MappedRange* range = mapped_range_at(info->si_addr)) {
    range->faulted = true;
    if (mmap(range->start, range->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
      return;
  }
  if ((earlier_bus_action.sa_flags & SA_SIGINFO) != 0) return earlier_bus_action.sa_sigaction(signal, info, context);
  sigaction(SIGBUS, &earlier_bus_action, nullptr);
  raise(SIGBUS);
}

}  // namespace

char* map_file(const Descriptor& file, size_t size) {
  constexpr size_t kMostlyWeights = size_t{64} << 20;
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_bus_action);
  });
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  // Readers skip over weights, which read-ahead would fetch anyway.
  if (size > kMostlyWeights) madvise(start, size, MADV_RANDOM);
  return static_cast<char*>(start);
}

void unmap_file(char* start, size_t size) { munmap(start, size); }

void release_pages(char* start, size_t size) { madvise(start, size, MADV_DONTNEED); }

}  // namespace shapescope
