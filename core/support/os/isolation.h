#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

// Work in a child process, for a library that may crash or stall on a damaged file. Linux and macOS fork. Windows
// starts this program again, and a browser makes a second instance of it, so there main() must call
// serve_if_isolated().
namespace shapescope {

struct IsolationLimits {
  unsigned cpu_seconds;
  unsigned wall_seconds;
  uint64_t extra_bytes;  // beyond what the child starts with
};

// The file that a job is given: its bytes, or its path where it cannot be mapped.
struct JobFile {
  std::string_view bytes;
  const char* path = nullptr;
};

// It has a name so that another program can do it.
struct IsolatedJob {
  std::string_view name;
  std::string (*answer)(const JobFile& file, std::string_view question);
};

inline constexpr const char* kIsolatedFlag = "--isolated-job";

// Nothing if the job throws, crashes or passes a limit. Throws Cancelled, and Error if no process can be started.
std::optional<std::string> run_isolated(const IsolatedJob& job, std::string_view file, std::string_view question,
                                        const IsolationLimits& limits, const std::stop_token& stop);

// For a job that cannot throw, as within a C library's callback.
[[noreturn]] void abandon_isolated_work();

// From now on the child is not a fork but this program, whose main() must call serve_if_isolated(). That is for a
// process that is not ours to fork, such as Python's. An empty path undoes it. No job may be under way.
void isolate_in_program(std::string path);

// If run_isolated() started this process with these words, does the job and exits.
void serve_if_isolated(std::span<const std::string> words, std::span<const IsolatedJob> jobs);

}  // namespace shapescope
