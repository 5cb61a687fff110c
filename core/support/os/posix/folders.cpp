#include "core/support/os/folders.h"

#include <sys/file.h>

#include <cstdlib>

namespace shapescope {

std::optional<std::string> home_folder() {
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::optional<std::string>(home) : std::nullopt;
}

FolderLock::FolderLock(const std::string& folder) : held_(Descriptor::for_reading(folder)) {
  flock(held_.get(), LOCK_EX);
}

}  // namespace shapescope
