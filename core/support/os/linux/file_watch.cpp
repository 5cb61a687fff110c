#include "core/support/os/file_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "core/support/os/descriptor.h"
#include "core/support/os/file.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

class PathWatches {
 public:
  explicit PathWatches(const std::string& path)
      : path_(fs::absolute(path)), events_(inotify_init1(IN_CLOEXEC)), closing_(eventfd(0, EFD_CLOEXEC)) {
    add_watches();
  }

  // False once it is stopped.
  bool wait_for_change(const std::stop_token& stop);

 private:
  struct Watched {
    fs::path folder;
    std::string name;  // empty for everything in the folder
  };

  void add_watches();
  void watch(const Watched& watched);
  bool read_events() const;

  fs::path path_;
  Descriptor events_;
  Descriptor closing_;
  std::multimap<int, Watched> watches_;
};

void PathWatches::add_watches() {
  constexpr int kMostInnerFolders = 16;
  watches_.clear();
  std::error_code error;
  // Exporters rename a new file over the old one, or begin by removing their output folder, so every step of the
  // path is watched from the folder above it. A link has two ends.
  for (const fs::path& end : {path_, fs::weakly_canonical(link_target(path_), error)}) {
    fs::path folder = end.root_path();
    for (const fs::path& name : end.relative_path()) {
      if (!name.empty()) watch({folder, name});
      folder /= name;
    }
  }
  if (!fs::is_directory(path_, error)) return;
  watch({path_, ""});
  int inner = 0;
  for (fs::recursive_directory_iterator entry(path_, error); entry != fs::end(entry) && inner < kMostInnerFolders;
       entry.increment(error)) {
    if (!entry->is_directory(error)) continue;
    watch({entry->path(), ""});
    ++inner;
  }
}

void PathWatches::watch(const Watched& watched) {
  const int id = inotify_add_watch(events_.get(), watched.folder.c_str(), IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE);
  if (id >= 0) watches_.emplace(id, watched);
}

bool PathWatches::read_events() const {
  alignas(inotify_event) std::array<char, 4096> buffer{};
  const ssize_t length = read(events_.get(), buffer.data(), buffer.size());
  bool ours = false;
  for (ssize_t offset = 0; offset < length;) {
    const auto& event = *reinterpret_cast<const inotify_event*>(buffer.data() + offset);
    offset += static_cast<ssize_t>(sizeof event + event.len);
    ours = ours || (event.mask & IN_Q_OVERFLOW) != 0;
    if (event.len == 0) continue;
    for (auto [entry, end] = watches_.equal_range(event.wd); entry != end; ++entry) {
      const Watched& watched = entry->second;
      if (!watched.name.empty() && watched.name != event.name) continue;
      // A file that was only just created is still empty, but a link is complete.
      std::error_code gone;
      ours = ours || event.mask != IN_CREATE || fs::is_symlink(watched.folder / event.name, gone);
    }
  }
  return ours;
}

bool PathWatches::wait_for_change(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [&] { eventfd_write(closing_.get(), 1); });
  using Clock = std::chrono::steady_clock;
  // A package is written file by file, so wait until the writing pauses.
  constexpr std::chrono::milliseconds kPause{200};
  std::optional<Clock::time_point> quiet_at;
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(quiet_at.value_or(Clock::now()) - Clock::now());
    std::array<pollfd, 2> sources{{{closing_.get(), POLLIN, 0}, {events_.get(), POLLIN, 0}}};
    poll(sources.data(), sources.size(), quiet_at ? std::max(0, static_cast<int>(left.count())) : -1);
    if (sources[0].revents != 0) return false;
    if (sources[1].revents != 0 && read_events()) {
      add_watches();
      quiet_at = Clock::now() + kPause;
    } else if (quiet_at && Clock::now() >= *quiet_at) {
      if (std::error_code missing; fs::exists(path_, missing)) return true;
      quiet_at.reset();
    }
  }
}

}  // namespace

FileWatch::FileWatch(const std::string& path, std::function<void()> on_change)
    : thread_([this, watches = std::make_unique<PathWatches>(path),
               on_change = std::move(on_change)](const std::stop_token& stop) {
        if (!watches->wait_for_change(stop)) return;
        changed_ = true;
        on_change();
      }) {}

}  // namespace shapescope
