#include "core/support/os/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace shapescope {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::for_reading(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool Descriptor::read_all(std::span<char> bytes, uint64_t offset) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(number_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = ENODATA;
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<size_t>(count);
  }
  return true;
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace shapescope
