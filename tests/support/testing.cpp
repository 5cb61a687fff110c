#include "tests/support/testing.h"

#include <filesystem>
#include <random>
#include <sstream>

#include "app/cli/program.h"
#include "core/support/error.h"
#include "core/support/os/file.h"

namespace shapescope::test {

std::string source_path(std::string_view relative) { return fmt::format("{}/{}", SHAPESCOPE_SOURCE_DIR, relative); }

std::string file_contents(const std::string& path) { return std::string(MappedFile(path).bytes()); }

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

ScratchFolder::ScratchFolder() {
  std::random_device random;
  const std::string name = fmt::format("shapescope-test-{:08x}{:08x}", random(), random());
  root_ = (std::filesystem::temp_directory_path() / name).generic_string();
  if (!std::filesystem::create_directory(root_)) fail("cannot make {}", root_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::path(std::string_view name) const { return fmt::format("{}/{}", root_, name); }

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  std::filesystem::create_directories(folder_of(path(name)));
  write_file(path(name), bytes);
  return path(name);
}

bool can_make_links() {
  const ScratchFolder folder;
  std::error_code error;
  std::filesystem::create_symlink("target", folder.path("link"), error);
  return std::filesystem::is_symlink(folder.path("link"), error);
}

Outcome run_cli(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run_program(words, cli::missing_window(), {out, err});
  return {status, out.str(), err.str()};
}

}  // namespace shapescope::test
