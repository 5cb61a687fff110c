#include "core/support/os/file.h"

#include <algorithm>
#include <filesystem>

#include "core/support/os/descriptor.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

}  // namespace

std::optional<std::string> read_file_part(const std::string& path, uint64_t offset, size_t size) {
  const Descriptor file = Descriptor::for_reading(path);
  if (file.get() < 0) return std::nullopt;
  std::string bytes(size, '\0');
  if (!file.read_all(bytes, offset)) return std::nullopt;
  return bytes;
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

std::string link_target(const std::string& path) {
  constexpr int kMostLinks = 40;  // as in Linux; more are a cycle
  fs::path target = path;
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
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
