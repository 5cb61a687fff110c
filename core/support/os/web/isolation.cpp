#include "core/support/os/isolation.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/mapping.h"
#include "core/support/os/web/host.h"
#include "core/support/ranges.h"

namespace shapescope {

std::optional<std::string> run_isolated(const IsolatedJob& job, std::string_view file, std::string_view question,
                                        const IsolationLimits& limits, const std::stop_token& stop) {
  const std::optional<PlaceInFile> place = place_in_mapped_file(file);
  const uint64_t start = place ? place->offset : reinterpret_cast<uintptr_t>(file.data());
  std::atomic<int32_t> state = kJobRunning;
  auto* const shared_state = reinterpret_cast<int32_t*>(&state);
  host_start_job(shared_state, std::string(job.name).c_str(), place ? place->descriptor : -1,
                 static_cast<double>(start), static_cast<double>(file.size()), question.data(),
                 static_cast<double>(question.size()), static_cast<double>(limits.extra_bytes));
  // A page cannot tell how much processor time a worker takes.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(limits.wall_seconds);
  while (state == kJobRunning && !stop.stop_requested() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(4));

  std::optional<std::string> answer;
  try {
    if (state == kJobAnswered) answer.emplace(static_cast<size_t>(host_answer_size(shared_state)), '\0');
  } catch (const std::bad_alloc&) {
    host_end_job(shared_state, nullptr);
    throw;
  }
  host_end_job(shared_state, answer ? answer->data() : nullptr);
  if (stop.stop_requested()) throw Cancelled();
  if (state == kJobNotStarted) fail("the browser has no room for another worker");
  return answer;
}

void abandon_isolated_work() { std::abort(); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other systems keep it.
void isolate_in_program(std::string /*path*/) {}

// host.js has laid out these files.
void serve_if_isolated(std::span<const std::string> words, std::span<const IsolatedJob> jobs) {
  if (words.size() != 2 || words[0] != kIsolatedFlag) return;
  const auto job = ranges::find(jobs, words[1], &IsolatedJob::name);
  if (job == jobs.end()) abandon_isolated_work();
  write_file("/job/answer", job->answer({.path = "/job/file"}, MappedFile("/job/question").bytes()));
}

}  // namespace shapescope
