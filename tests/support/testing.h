#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shapescope::test {

// A path below the project's root: source_path("tests/data/onnx/x.onnx").
std::string source_path(std::string_view relative);

std::string file_contents(const std::string& path);

bool contains(std::string_view text, std::string_view part);

// The message of the Error that `action` throws, or "" if it throws none.
std::string error_of(const std::function<void()>& action);

// A fresh folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(std::string_view name = "") const;
  // Returns the new file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string root_;
};

// Not on Windows without the right to, nor under Wine 8.
bool can_make_links();

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// Runs the command line in this process: run_cli({"shapes", path, "--json"}).
Outcome run_cli(const std::vector<std::string>& words);

}  // namespace shapescope::test
