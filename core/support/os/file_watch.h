#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "core/support/os/descriptor.h"

namespace shapescope {

// Notices when a file, or anything in a folder, has been written or replaced. The folders above
// it may be removed and made again. It costs nothing in between. Where the system has no watches left, it notices
// nothing.
class FileWatch {
 public:
  // `on_change` is called once, on a thread of the watch.
  FileWatch(const std::string& path, std::function<void()> on_change);
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  bool changed() const { return changed_; }

 private:
  struct Watched {
    std::filesystem::path folder;
    std::string name;  // empty for everything in the folder
  };

  void add_watches();
  void watch(const Watched& watched);
  bool read_events() const;
  void wait_for_change();

  std::filesystem::path path_;
  std::function<void()> on_change_;
  Descriptor events_;
  Descriptor closing_;
  std::multimap<int, Watched> watches_;
  std::atomic<bool> changed_ = false;
  std::thread thread_;
};

}  // namespace shapescope
