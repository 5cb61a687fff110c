#include "core/support/os/file.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "core/support/error.h"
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

std::string draft_path_in(const std::string& folder) {
  std::random_device random;
  return fmt::format("{}/.shapescope-{:08x}{:08x}.part", folder, random(), random());
}

void write_folder(const std::string& path, const std::vector<std::pair<std::string, std::string>>& files) {
  std::error_code error;
  if (fs::exists(path, error)) fail("{} exists; choose a new name for the folder", path);
  const fs::path draft = draft_path_in(folder_of(path));
  try {
    fs::create_directory(draft);
    for (const auto& [name, bytes] : files) {
      fs::create_directories((draft / name).parent_path());
      write_file((draft / name).string(), bytes);
    }
    fs::rename(draft, path);
  } catch (const fs::filesystem_error& failure) {
    fs::remove_all(draft, error);
    fail("cannot write {}: {}", path, failure.code().message());
  } catch (...) {
    fs::remove_all(draft, error);
    throw;
  }
}

std::optional<std::string> path_inside(const std::string& folder, const std::string& relative) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (error) return std::nullopt;
  // Links are only resolved up to the first missing part, so "missing/../link" must lose that part first.
  const fs::path stated = (root / relative).lexically_normal();
  // On Windows, just to look at \\host\share logs in to that host.
  if (stated.root_name() != root.root_name()) return std::nullopt;
  const fs::path target = fs::weakly_canonical(stated, error);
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
