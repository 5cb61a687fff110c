#include "core/support/os/folders.h"

#include <mach-o/dyld.h>

#include <array>
#include <climits>

#include "core/support/os/file.h"

namespace shapescope {

std::optional<std::string> settings_folder() {
  const std::optional<std::string> home = home_folder();
  return home ? std::optional(*home + "/Library/Application Support") : std::nullopt;
}

std::vector<std::string> font_folders() {
  std::vector<std::string> folders{"/System/Library/Fonts", "/Library/Fonts"};
  if (const std::optional<std::string> home = home_folder()) folders.push_back(*home + "/Library/Fonts");
  return folders;
}

std::string beside_program(const std::string& name) {
  std::array<char, PATH_MAX> path{};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return folder_of(link_target(path.data())) + "/" + name;
}

}  // namespace shapescope
