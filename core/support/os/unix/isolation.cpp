#include "core/support/os/isolation.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/support/error.h"
#include "core/support/os/mapping.h"
#include "core/support/os/unix/flavour.h"
#include "core/support/ranges.h"

namespace shapescope {
namespace {

// The descriptors that a started program finds its work in.
enum ChildDescriptor : uint8_t { kChildRequest = 0, kChildAnswer = 1, kChildFile = 3, kAboveChildDescriptors };

// The question follows it.
struct IsolatedRequest {
  IsolationLimits limits;
  uint64_t file_offset;
  uint64_t file_size;
  uint64_t question_size;
};

std::string isolating_program;

void set_limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

[[noreturn]] void answer_and_exit(const IsolatedJob& job, std::string_view file, std::string_view question,
                                  const IsolationLimits& limits, rlim_t bytes_at_start, const Descriptor& channel) {
  set_limit(RLIMIT_CORE, 0);
  set_limit(RLIMIT_CPU, limits.cpu_seconds);
  set_limit(RLIMIT_AS, bytes_at_start + limits.extra_bytes);
  alarm(limits.wall_seconds);
  close(STDERR_FILENO);
  try {
    _exit(channel.write_all(job.answer({.bytes = file}, question)) ? 0 : 1);
  } catch (...) {
    abandon_isolated_work();
  }
}

void check_start(bool succeeded) {
  if (!succeeded) fail("cannot start a process: {}", std::strerror(errno));
}

pid_t forked_child(const IsolatedJob& job, std::string_view file, std::string_view question,
                   const IsolationLimits& limits, const Descriptor& channel) {
  const rlim_t bytes_at_start = mapped_bytes();
  const pid_t child = fork();
  check_start(child >= 0);
  if (child == 0) answer_and_exit(job, file, question, limits, bytes_at_start, channel);
  return child;
}

// Under a number that none of the child's will overwrite.
Descriptor raised_copy(int descriptor) {
  return Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, kAboveChildDescriptors));
}

Descriptor file_in_memory() { return raised_copy(scratch_file().get()); }

pid_t spawned_child(const IsolatedJob& job, std::string_view file, std::string_view question,
                    const IsolationLimits& limits, const Descriptor& channel) {
  // A large file is mostly weights that the job never reads, so it is not copied.
  const std::optional<PlaceInFile> place = place_in_mapped_file(file);
  const Descriptor contents = place ? raised_copy(place->descriptor) : file_in_memory();
  check_start(contents.get() >= 0 && (place || contents.write_all(file)));
  const IsolatedRequest header{limits, place ? place->offset : 0, file.size(), question.size()};
  const Descriptor request = file_in_memory();
  check_start(request.get() >= 0 && request.write_all({reinterpret_cast<const char*>(&header), sizeof header}) &&
              request.write_all(question));
  const Descriptor answer = raised_copy(channel.get());

  std::string flag = kIsolatedFlag;
  std::string name(job.name);
  const std::array<char*, 4> words{isolating_program.data(), flag.data(), name.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, request.get(), kChildRequest);
  posix_spawn_file_actions_adddup2(&actions, answer.get(), kChildAnswer);
  posix_spawn_file_actions_adddup2(&actions, contents.get(), kChildFile);
  pid_t child = 0;
  const int cause = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environment());
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail("cannot start {}: {}", isolating_program, std::strerror(cause));
  return child;
}

// Until the child closes the channel, or the caller cancels.
std::string receive_answer(const Descriptor& channel, const std::stop_token& stop) {
  constexpr int kCancelPollMilliseconds = 50;
  std::string answer;
  std::array<char, 65536> block{};
  pollfd waiting{.fd = channel.get(), .events = POLLIN};
  while (!stop.stop_requested()) {
    if (poll(&waiting, 1, kCancelPollMilliseconds) <= 0) continue;
    const ssize_t count = read(channel.get(), block.data(), block.size());
    if (count <= 0) break;
    answer.append(block.data(), count);
  }
  return answer;
}

}  // namespace

std::optional<std::string> run_isolated(const IsolatedJob& job, std::string_view file, std::string_view question,
                                        const IsolationLimits& limits, const std::stop_token& stop) {
  std::array<int, 2> ends{};
  check_start(make_channel(ends));
  const Descriptor receiving(ends[0]);
  const auto start = isolating_program.empty() ? forked_child : spawned_child;
  const pid_t child = start(job, file, question, limits, Descriptor(ends[1]));
  std::string answer = receive_answer(receiving, stop);
  if (stop.stop_requested()) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (stop.stop_requested()) throw Cancelled();
  // POSIX lets posix_spawn tell of a failure only in this way.
  constexpr int kCouldNotStart = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kCouldNotStart) fail("cannot start {}", isolating_program);
  if (status != 0) return std::nullopt;
  return answer;
}

void abandon_isolated_work() { _exit(1); }

void isolate_in_program(std::string path) { isolating_program = std::move(path); }

void serve_if_isolated(std::span<const std::string> words, std::span<const IsolatedJob> jobs) {
  if (words.size() != 2 || words[0] != kIsolatedFlag) return;
  const auto job = ranges::find(jobs, words[1], &IsolatedJob::name);
  const Descriptor request(kChildRequest);
  IsolatedRequest header{};
  if (job == jobs.end() || !request.read_all({reinterpret_cast<char*>(&header), sizeof header}, 0))
    abandon_isolated_work();
  // One byte more, as a mapping cannot be empty.
  const void* sent = mmap(nullptr, sizeof header + header.question_size, PROT_READ, MAP_PRIVATE, kChildRequest, 0);
  const void* file = mmap(nullptr, header.file_offset + header.file_size + 1, PROT_READ, MAP_PRIVATE, kChildFile, 0);
  if (sent == MAP_FAILED || file == MAP_FAILED) abandon_isolated_work();
  answer_and_exit(*job, {static_cast<const char*>(file) + header.file_offset, header.file_size},
                  {static_cast<const char*>(sent) + sizeof header, header.question_size}, header.limits, mapped_bytes(),
                  Descriptor(kChildAnswer));
}

}  // namespace shapescope
