#include "app/gui/shell/worker.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "app/gui/ui/frame.h"
#include "core/support/os/process.h"
#include "core/support/ranges.h"

namespace shapescope::gui {
namespace {

std::vector<Worker*> live_workers;

}  // namespace

struct Worker::State {
  struct Task {
    Job job;
    Failed failed;
    Delivery delivery;
  };

  std::mutex mutex;
  std::condition_variable_any changed;
  std::deque<Task> waiting;
  std::optional<std::stop_source> running;
  std::deque<Task> finished;
  std::chrono::steady_clock::time_point busy_since;
  std::jthread thread;

  void serve(const std::stop_token& closing) {
    std::unique_lock lock(mutex);
    while (changed.wait(lock, closing, [&] { return !waiting.empty(); })) {
      Task task = std::move(waiting.front());
      waiting.pop_front();
      const std::stop_token stop = running.emplace().get_token();
      lock.unlock();
      try {
        task.delivery = task.job(stop);
      } catch (const std::exception&) {
        task.delivery = [error = std::current_exception()] { std::rethrow_exception(error); };
      }
      lock.lock();
      running.reset();
      if (!stop.stop_requested()) finished.push_back(std::move(task));
      changed.notify_all();
      ui::wake_window();
    }
  }

  std::optional<Task> take_finished() {
    const std::lock_guard lock(mutex);
    if (finished.empty()) return std::nullopt;
    Task task = std::move(finished.front());
    finished.pop_front();
    return task;
  }
};

Worker::Worker() : state_(std::make_unique<State>()) { live_workers.push_back(this); }

Worker::~Worker() {
  cancel();
  std::erase(live_workers, this);
}

void Worker::drop_waiting() {
  const std::lock_guard lock(state_->mutex);
  state_->waiting.clear();
}

void Worker::submit(Job job, Failed failed) {
  if (!busy()) state_->busy_since = std::chrono::steady_clock::now();
  const std::lock_guard lock(state_->mutex);
  state_->waiting.push_back({std::move(job), std::move(failed), {}});
  if (!state_->thread.joinable()) {
    state_->thread = std::jthread(
        [state = state_.get()](const std::stop_token& closing) { run_on_large_stack([&] { state->serve(closing); }); });
  }
  state_->changed.notify_one();
}

void Worker::wait_for(std::chrono::milliseconds longest) const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, longest, [&] { return state_->waiting.empty() && !state_->running; });
}

void Worker::cancel() {
  const std::lock_guard lock(state_->mutex);
  state_->waiting.clear();
  state_->finished.clear();
  if (state_->running) state_->running->request_stop();
}

bool Worker::busy() const {
  const std::lock_guard lock(state_->mutex);
  return !state_->waiting.empty() || !state_->finished.empty() ||
         (state_->running && !state_->running->stop_requested());
}

bool Worker::slow() const {
  constexpr double kNoticeable = 0.25;
  if (!busy()) return false;
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - state_->busy_since).count();
  if (elapsed < kNoticeable) ui::redraw_after(kNoticeable - elapsed);
  return elapsed >= kNoticeable;
}

std::vector<std::string> Worker::deliver_all() {
  std::vector<std::string> messages;
  // A delivery may make or destroy workers, so the search starts over after each.
  for (size_t index = 0; index < live_workers.size();) {
    const std::optional<State::Task> task = live_workers[index++]->state_->take_finished();
    if (!task) continue;
    index = 0;
    try {
      task->delivery();
    } catch (const std::exception& error) {
      const std::string message = dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what();
      task->failed ? task->failed(message) : messages.push_back(message);
    }
  }
  return messages;
}

bool Worker::any_busy() { return ranges::any_of(live_workers, &Worker::busy); }

}  // namespace shapescope::gui
