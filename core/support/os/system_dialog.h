#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shapescope {

struct PathQuestion {
  enum class Kind : uint8_t { kFile, kFiles, kFolder, kSave };
  Kind kind;
  std::string title;
  std::string suggested_name;  // to save under
  bool name_chooses_format = false;
};

// Windows only. Shows the system's file dialog over this thread's active window, and waits. Empty if it is cancelled.
// Throws Error.
std::vector<std::string> ask_system_for_paths(const PathQuestion& question);

}  // namespace shapescope
