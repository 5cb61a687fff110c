#include "core/support/os/system_fonts.h"

#include <filesystem>

#include "core/support/os/folders.h"
#include "core/support/ranges.h"

namespace shapescope {

std::vector<std::string> installed_fonts(std::span<const std::string_view> file_names) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths(file_names.size());
  for (const std::string& folder : font_folders()) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
         !error && entry != end; entry.increment(error)) {
      const auto name = ranges::find(file_names, entry->path().filename().string());
      if (name != file_names.end()) paths[name - file_names.begin()] = entry->path().string();
    }
  }
  std::erase(paths, "");
  return paths;
}

}  // namespace shapescope
