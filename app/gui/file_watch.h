#pragma once

#include <atomic>
#include <map>
#include <string>
#include <thread>

namespace shapescope::gui {

// Notices when a file, or anything in a folder, has been written or replaced, and wakes the window. It costs nothing
// in between. Where the system has no watches left, it notices nothing.
class FileWatch {
 public:
  explicit FileWatch(const std::string& path);
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  bool changed() const { return changed_; }

 private:
  void watch(const std::string& folder, const std::string& name);
  bool read_events() const;
  void wait_for_change();

  int events_;
  int closing_;
  std::multimap<int, std::string> names_;  // by watch; an empty name stands for all
  std::atomic<bool> changed_ = false;
  std::thread thread_;
};

}  // namespace shapescope::gui
