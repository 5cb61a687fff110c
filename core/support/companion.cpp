#include "core/support/companion.h"

#include <filesystem>

#include "core/support/os/file.h"

namespace shapescope {

std::optional<std::string> companion_path(const std::string& own_file, const std::string& relative) {
  const std::filesystem::path name = std::filesystem::path(relative).lexically_normal();
  if (name.empty() || name.is_absolute() || *name.begin() == "..") return std::nullopt;
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(folder_of(own_file), error);
  if (error) return std::nullopt;
  std::string path = (folder / name).string();
  if (path_inside(folder.string(), path)) return path;
  const std::filesystem::path linked = std::filesystem::canonical(own_file, error);
  if (error || !path_inside(linked.parent_path().string(), path)) return std::nullopt;
  return path;
}

}  // namespace shapescope
