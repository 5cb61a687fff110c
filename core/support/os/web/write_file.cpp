#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "core/support/error.h"
#include "core/support/os/descriptor.h"
#include "core/support/os/file.h"
#include "core/support/os/web/host.h"

namespace shapescope {

void check_writable(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) fail("cannot write {}: it is a folder", path);
  if (!std::filesystem::is_directory(folder_of(path), error)) fail("cannot write {}: {}", path, std::strerror(ENOENT));
}

void write_file(const std::string& path, std::string_view bytes) {
  check_writable(path);
  const std::string draft = draft_path_in(folder_of(path));
  const bool drafted = Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666)).write_all(bytes);
  if (drafted && std::rename(draft.c_str(), path.c_str()) == 0) return host_note_written(path.c_str());
  const int cause = errno;
  std::remove(draft.c_str());
  fail("cannot write {}: {}", path, std::strerror(cause));
}

}  // namespace shapescope
