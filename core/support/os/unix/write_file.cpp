#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/support/error.h"
#include "core/support/os/descriptor.h"
#include "core/support/os/file.h"
#include "core/support/os/unix/flavour.h"

namespace shapescope {
namespace {

// Holds signals back while a draft has a name, so that Ctrl+C cannot leave it behind.
class SignalsDeferred {
 public:
  SignalsDeferred() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier_);
  }
  SignalsDeferred(const SignalsDeferred&) = delete;
  SignalsDeferred& operator=(const SignalsDeferred&) = delete;
  ~SignalsDeferred() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

[[noreturn]] void fail_to_write(const std::string& path, int cause) {
  fail("cannot write {}: {}", path, std::strerror(cause));
}

}  // namespace

void check_writable(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || access(folder_of(link_target(path)).c_str(), F_OK) != 0) fail_to_write(path, errno);
    return;
  }
  if (S_ISDIR(status.st_mode)) fail("cannot write {}: it is a folder", path);
  // A rename needs no right to the file itself, and root has every right: only this check honours the user's mark.
  const bool marked = (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
  if (marked || access(path.c_str(), W_OK) != 0) fail("cannot write {}: it is read-only", path);
}

void write_file(const std::string& path, std::string_view bytes) {
  check_writable(path);
  struct stat earlier{};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    // A device or pipe, such as /dev/stdout, must not be replaced.
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (stream.get() < 0 || !stream.write_all(bytes)) fail_to_write(path, errno);
    return;
  }
  const std::string target = link_target(path);
  const std::string folder = folder_of(target);
  const std::string draft = draft_path_in(folder);
  const auto fill = [&](const Descriptor& file) {
    if (exists) fchmod(file.get(), earlier.st_mode & 0777);
    return file.write_all(bytes) && fsync(file.get()) == 0;
  };

  const Descriptor unnamed = unnamed_file_in(folder);
  if (unnamed.get() >= 0 && !fill(unnamed)) fail_to_write(path, errno);

  const SignalsDeferred deferred;
  bool drafted = unnamed.get() >= 0 && give_name(unnamed, draft);
  if (!drafted) {
    const Descriptor named(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    drafted = named.get() >= 0 && fill(named);
  }
  if (drafted && rename(draft.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  fail_to_write(path, cause);
}

}  // namespace shapescope
