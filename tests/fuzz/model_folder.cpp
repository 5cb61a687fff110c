#include "tests/fuzz/model_folder.h"

#include <unistd.h>

#include "core/support/os/file.h"

namespace shapescope::fuzz {

namespace fs = std::filesystem;

ModelFolder::ModelFolder()
    : root_(fs::canonical(fs::temp_directory_path()) / ("shapescope-fuzz-" + std::to_string(getpid()))) {
  constexpr size_t kWeightBytes = 64;
  for (const fs::path& folder : {root_, root_ / "inside"}) {
    fs::copy(SHAPESCOPE_SOURCE_DIR "/tests/data/coreml/classifier.mlpackage", folder, fs::copy_options::recursive);
    write_file(folder / "target.bin", std::string(kWeightBytes, folder == root_ ? kForbiddenByte : '\0'));
  }
  fs::create_symlink("../target.bin", path("link.bin"));
  fs::create_directory_symlink("..", path("up"));
  fs::create_directory_symlink("../../Data", path("Data/up"));
}

ModelFolder::~ModelFolder() { fs::remove_all(root_); }

}  // namespace shapescope::fuzz
