#include "app/gui/file_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "app/gui/ui/frame.h"

namespace shapescope::gui {

FileWatch::FileWatch(const std::string& path) : events_(inotify_init1(IN_CLOEXEC)), closing_(eventfd(0, EFD_CLOEXEC)) {
  namespace fs = std::filesystem;
  std::error_code error;
  // Exporters often rename a new file over the old one, so the watch is on the folder. A link has two ends.
  for (const fs::path& end : {fs::absolute(path, error), fs::canonical(path, error)}) {
    if (end.has_filename()) watch(end.parent_path(), end.filename());
  }
  if (fs::is_directory(path, error)) {
    constexpr size_t kMostFolders = 16;
    watch(path, "");
    for (fs::recursive_directory_iterator entry(path, error); entry != fs::end(entry) && names_.size() < kMostFolders;
         entry.increment(error)) {
      if (entry->is_directory(error)) watch(entry->path(), "");
    }
  }
  thread_ = std::thread([this] { wait_for_change(); });
}

FileWatch::~FileWatch() {
  eventfd_write(closing_, 1);
  thread_.join();
  close(events_);
  close(closing_);
}

void FileWatch::watch(const std::string& folder, const std::string& name) {
  names_.emplace(inotify_add_watch(events_, folder.c_str(), IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE), name);
}

bool FileWatch::read_events() const {
  alignas(inotify_event) std::array<char, 4096> buffer{};
  const ssize_t length = read(events_, buffer.data(), buffer.size());
  bool ours = false;
  for (ssize_t offset = 0; offset < length;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
    offset += static_cast<ssize_t>(sizeof event + event.len);
    // A file that was only just created is still empty.
    if (event.len == 0 || event.mask == IN_CREATE) continue;
    for (auto [named, end] = names_.equal_range(event.wd); named != end; ++named) {
      ours = ours || named->second.empty() || named->second == event.name;
    }
  }
  return ours;
}

void FileWatch::wait_for_change() {
  // A package is written file by file, so wait until the writing pauses.
  constexpr int kQuietMilliseconds = 200;
  bool written = false;
  while (true) {
    std::array<pollfd, 2> sources{{{closing_, POLLIN, 0}, {events_, POLLIN, 0}}};
    if (poll(sources.data(), sources.size(), written ? kQuietMilliseconds : -1) == 0) break;
    if (sources[0].revents != 0) return;
    if (sources[1].revents != 0 && read_events()) written = true;
  }
  changed_ = true;
  ui::wake_window();
}

}  // namespace shapescope::gui
