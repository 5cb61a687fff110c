#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/support/os/descriptor.h"

namespace shapescope {

std::optional<std::string> home_folder();

// Where programs keep their settings, each in a folder of its own.
std::optional<std::string> settings_folder();

std::vector<std::string> font_folders();

// The path of a file that came with the program, if it did. A browser downloads it from the page's site now.
std::string beside_program(const std::string& name);

// Waits until no other process holds one for this folder. Without effect where the file system has no locks.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);

 private:
  Descriptor held_;
};

}  // namespace shapescope
