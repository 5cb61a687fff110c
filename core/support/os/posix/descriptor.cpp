#include "core/support/os/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace shapescope {
namespace {

// macOS refuses 2 GB at once, and a browser makes a copy of each piece.
constexpr size_t kMostBytesAtOnce = size_t{64} << 20;

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::for_reading(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::optional<FileStatus> Descriptor::status() const {
  struct stat own{};
  if (fstat(number_, &own) != 0) return std::nullopt;
#ifdef __APPLE__
  const timespec written = own.st_mtimespec;
#else
  const timespec written = own.st_mtim;
#endif
  using enum FileStatus::Kind;
  return FileStatus{
      .kind = S_ISREG(own.st_mode)   ? kRegular
              : S_ISDIR(own.st_mode) ? kFolder
                                     : kOther,
      .size = static_cast<uint64_t>(own.st_size),
      .written_at = static_cast<int64_t>(static_cast<uint64_t>(written.tv_sec) * 1'000'000'000 + written.tv_nsec)};
}

bool Descriptor::read_all(std::span<char> bytes, uint64_t offset) const {
  for (size_t done = 0; done < bytes.size();) {
    const size_t wanted = std::min(bytes.size() - done, kMostBytesAtOnce);
    const ssize_t count = pread(number_, bytes.data() + done, wanted, static_cast<off_t>(offset + done));
    if (count == 0) errno = ENODATA;
    if (count <= 0 && errno != EINTR) return false;
    if (count > 0) done += static_cast<size_t>(count);
  }
  return true;
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), std::min(bytes.size(), kMostBytesAtOnce));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace shapescope
