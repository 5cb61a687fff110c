#include "core/support/os/folders.h"

#include <cstdlib>

#include "core/support/os/file.h"

namespace shapescope {

std::optional<std::string> settings_folder() {
  // The XDG Base Directory Specification says to ignore a relative path.
  if (const char* config = std::getenv("XDG_CONFIG_HOME"); config != nullptr && config[0] == '/') return config;
  const std::optional<std::string> home = home_folder();
  return home ? std::optional(*home + "/.config") : std::nullopt;
}

std::vector<std::string> font_folders() {
  std::vector<std::string> folders{"/usr/share/fonts", "/usr/local/share/fonts"};
  if (const std::optional<std::string> home = home_folder())
    folders.insert(folders.end(), {*home + "/.local/share/fonts", *home + "/.fonts"});
  return folders;
}

std::string beside_program(const std::string& name) { return folder_of(link_target("/proc/self/exe")) + "/" + name; }

}  // namespace shapescope
