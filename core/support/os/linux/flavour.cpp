#include "core/support/os/unix/flavour.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fstream>

namespace shapescope {

Descriptor unnamed_file_in(const std::string& folder) {
  return Descriptor(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
}

bool give_name(const Descriptor& unnamed, const std::string& path) {
  const std::string handle = "/proc/self/fd/" + std::to_string(unnamed.get());
  return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

Descriptor scratch_file() { return Descriptor(memfd_create("shapescope", MFD_CLOEXEC)); }

bool make_channel(std::array<int, 2>& ends) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

uint64_t mapped_bytes() {
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

char** environment() { return environ; }

}  // namespace shapescope
