#include "core/support/os/folders.h"

#include "core/support/os/file.h"
#include "core/support/os/web/host.h"

namespace shapescope {

std::optional<std::string> settings_folder() { return "/settings"; }

// Nobody asks before a text needs such a font.
std::vector<std::string> font_folders() { return {folder_of(beside_program("fonts/wqy-microhei.ttc"))}; }

std::string beside_program(const std::string& name) {
  host_fetch_from_site(name.c_str());
  return "/site/" + name;
}

}  // namespace shapescope
