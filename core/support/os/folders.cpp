#include "core/support/os/folders.h"

#include <sys/file.h>

#include <cstdlib>

namespace shapescope {

std::optional<std::string> home_folder() {
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::optional<std::string>(home) : std::nullopt;
}

std::optional<std::string> settings_folder() {
  // The XDG Base Directory Specification says to ignore a relative path.
  if (const char* config = std::getenv("XDG_CONFIG_HOME"); config != nullptr && config[0] == '/') return config;
  const std::optional<std::string> home = home_folder();
  return home ? std::optional(*home + "/.config") : std::nullopt;
}

FolderLock::FolderLock(const std::string& folder) : folder_(Descriptor::for_reading(folder)) {
  flock(folder_.get(), LOCK_EX);
}

}  // namespace shapescope
