#pragma once

#include <optional>
#include <string>

#include "core/support/os/descriptor.h"

namespace shapescope {

std::optional<std::string> home_folder();

// Where programs keep their settings, each in a folder of its own.
std::optional<std::string> settings_folder();

// Waits until no other process holds one for this folder. Without effect where the file system has no locks.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);

 private:
  Descriptor folder_;
};

}  // namespace shapescope
