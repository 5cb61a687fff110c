#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace shapescope::fuzz {

// A temporary Core ML package that also holds ONNX weights. Beside it lie the same files, which no path may reach,
// and links inside it lead there.
class ModelFolder {
 public:
  // What the weights outside are filled with.
  static constexpr char kForbiddenByte = 'Z';

  ModelFolder();
  ModelFolder(const ModelFolder&) = delete;
  ModelFolder& operator=(const ModelFolder&) = delete;
  ~ModelFolder();

  std::string path(std::string_view relative = "") const { return root_ / "inside" / relative; }

 private:
  std::filesystem::path root_;
};

}  // namespace shapescope::fuzz
