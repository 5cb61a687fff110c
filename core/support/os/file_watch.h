#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

namespace shapescope {

// Notices when a file, or anything in a folder, has been written or replaced. The folders above it may be removed and
// made again. On Linux it costs nothing in between, and notices nothing where the system has no watches left. Windows
// and macOS look twice a second. A browser is never told.
class FileWatch {
 public:
  // `on_change` is called once, on a thread of the watch.
  FileWatch(const std::string& path, std::function<void()> on_change);

  bool changed() const { return changed_; }

 private:
  std::atomic<bool> changed_ = false;
  std::jthread thread_;
};

}  // namespace shapescope
