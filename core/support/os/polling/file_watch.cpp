#include "core/support/os/file_watch.h"

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

namespace shapescope {
namespace {

// The size and the time of the file, or of each in the folder.
using FileStamps = std::map<std::filesystem::path, std::pair<uintmax_t, std::filesystem::file_time_type>>;

FileStamps stamps_of(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr int kMostEntries = 256;
  FileStamps stamps;
  std::error_code error;
  const auto add = [&](const fs::path& file) {
    if (fs::is_regular_file(file, error)) stamps[file] = {fs::file_size(file, error), fs::last_write_time(file, error)};
  };
  add(path);
  int entries = 0;
  for (fs::recursive_directory_iterator entry(path, error); entry != fs::end(entry) && entries++ < kMostEntries;
       entry.increment(error))
    add(entry->path());
  return stamps;
}

// False once it is stopped.
bool wait_for_new_stamps(const std::filesystem::path& path, const FileStamps& first, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPause{500};
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  for (FileStamps last = first;;) {
    never.wait_for(lock, stop, kPause, [] { return false; });
    if (stop.stop_requested()) return false;
    // A package is written file by file, so wait until the writing pauses.
    const FileStamps before = std::exchange(last, stamps_of(path));
    if (last == before && last != first && !last.empty()) return true;
  }
}

}  // namespace

FileWatch::FileWatch(const std::string& path, std::function<void()> on_change)
    : thread_([this, whole = std::filesystem::absolute(path), first = stamps_of(std::filesystem::absolute(path)),
               on_change = std::move(on_change)](const std::stop_token& stop) {
        if (!wait_for_new_stamps(whole, first, stop)) return;
        changed_ = true;
        on_change();
      }) {}

}  // namespace shapescope
