#include "core/support/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
int open_for_reading(const std::string& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace

MappedFile::MappedFile(const std::string& path) {
  const Descriptor file(open_for_reading(path));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail("cannot open {}: {}", path, std::strerror(errno));
  if (S_ISDIR(status.st_mode)) fail("{} is a folder, not a file", path);
  if (!S_ISREG(status.st_mode)) fail("{} is not a regular file", path);
  if (status.st_size == 0) fail("{} is empty", path);
  const auto size = static_cast<size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail("cannot read {}: {}", path, std::strerror(errno));
  // Readers skip over weights, which read-ahead would fetch anyway.
  constexpr size_t kMostlyWeights = size_t{64} << 20;
  if (size > kMostlyWeights) madvise(start, size, MADV_RANDOM);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void MappedFile::note_read(const char* place) {
  constexpr uintptr_t kBlockBytes = 2 << 20;  // the most that one page fault maps
  constexpr int kMostBlocks = 16;
  const uintptr_t block = reinterpret_cast<uintptr_t>(place) / kBlockBytes;
  if (std::exchange(last_block_, block) == block || ++blocks_entered_ < kMostBlocks) return;
  blocks_entered_ = 0;
  madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

std::optional<std::string> read_file_part(const std::string& path, uint64_t offset, size_t size) {
  const Descriptor file(open_for_reading(path));
  if (file.get() < 0) return std::nullopt;
  std::string bytes(size, '\0');
  if (pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)) != static_cast<ssize_t>(size)) {
    return std::nullopt;
  }
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat earlier{};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    // A device or pipe, such as /dev/stdout, must not be replaced.
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (stream.get() < 0 || !write_all(stream.get(), bytes)) fail("cannot write {}: {}", path, std::strerror(errno));
    return;
  }
  const std::string target = exists ? fs::canonical(path).string() : path;
  const std::string draft = fmt::format("{}/.shapescope-{}.part", folder_of(target), gettid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (file.get() >= 0 && exists) fchmod(file.get(), earlier.st_mode & 0777);
  if (file.get() < 0 || !write_all(file.get(), bytes) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    fail("cannot write {}: {}", path, std::strerror(cause));
  }
}

std::optional<std::string> path_inside(const std::string& folder, const std::string& relative) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (error) return std::nullopt;
  // Links are only resolved up to the first missing part, so "missing/../link" must lose that part first.
  const fs::path target = fs::weakly_canonical((root / relative).lexically_normal(), error);
  if (error || std::ranges::mismatch(root, target).in1 != root.end()) return std::nullopt;
  return target.string();
}

std::string extension_of(const std::string& path) { return lower_case(fs::path(path).extension().string()); }

std::string file_name_of(const std::string& path) {
  const fs::path whole(path);
  return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

}  // namespace shapescope
