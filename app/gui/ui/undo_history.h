#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace shapescope::gui::ui {

// The states that undo and redo bring back. The tab keeps the current one.
template <typename State>
class UndoHistory {
 public:
  bool can_undo() const { return !past_.empty(); }
  bool can_redo() const { return !future_.empty(); }
  // Oldest first.
  std::span<const State> past() const { return past_; }

  // Call with each change. Changes in a row of one gesture, such as a drag, are one step. True if a step began.
  bool record(State before, std::optional<size_t> gesture = {}) {
    future_.clear();
    if (std::exchange(gesture_, gesture) == gesture && gesture) return false;
    past_.push_back(std::move(before));
    return true;
  }

  // The state to go to, if there is one.
  std::optional<State> undo(State current) { return travel(past_, future_, std::move(current)); }
  std::optional<State> redo(State current) { return travel(future_, past_, std::move(current)); }

  // For a change that was given up. Its step goes, if undoing it would change nothing.
  void abandon(const State& current) {
    if (can_undo() && past_.back() == current) past_.pop_back();
    gesture_.reset();
  }

  void forget_oldest(size_t count) { past_.erase(past_.begin(), past_.begin() + count); }

  template <typename Change>
  void change_each(const Change& change) {
    for (State& state : past_) change(state);
    for (State& state : future_) change(state);
  }

 private:
  std::optional<State> travel(std::vector<State>& from, std::vector<State>& to, State current) {
    if (from.empty()) return std::nullopt;
    to.push_back(std::move(current));
    std::optional<State> next = std::move(from.back());
    from.pop_back();
    gesture_.reset();
    return next;
  }

  std::vector<State> past_;
  std::vector<State> future_;
  std::optional<size_t> gesture_;
};

}  // namespace shapescope::gui::ui
