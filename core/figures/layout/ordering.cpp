#include <algorithm>
#include <cstdint>

#include "core/figures/layout/grid.h"
#include "core/support/error.h"

namespace shapescope::figures {
namespace {

constexpr int kOrderingSweeps = 8;

class RowOrder {
 public:
  explicit RowOrder(Grid& grid) : grid_(grid), key_(grid.slots.size()) {}

  // A depth-first walk puts each branch beside the one before it, which already draws most models with no crossing.
  void walk() {
    std::vector<int> stack;
    for (size_t slot = 0; slot < grid_.slots.size(); ++slot) {
      if (grid_.up[slot].empty()) stack.push_back(static_cast<int>(slot));
    }
    std::sort(stack.begin(), stack.end(),
              [&](int a, int b) { return std::pair(slot(a).below, b) < std::pair(slot(b).below, a); });
    std::vector<int> filled(grid_.row_count);
    std::vector<bool> seen(grid_.slots.size());
    std::vector<int> branches;
    while (!stack.empty()) {
      const int at = stack.back();
      stack.pop_back();
      if (seen[at]) continue;
      seen[at] = true;
      slot(at).position = filled[slot(at).row]++;
      grid_.rows[slot(at).row][slot(at).position] = at;
      branches_left_to_right(at, branches);
      stack.insert(stack.end(), branches.rbegin(), branches.rend());
    }
  }

  // Sweeps over rows `first` to `last`, and keeps the best order seen.
  void untangle(int first, int last, const std::stop_token& stop) {
    int64_t fewest = crossings(first, last);
    if (fewest == 0) return;
    std::vector<int> best = saved(first, last);
    for (int sweep = 0; sweep < kOrderingSweeps && fewest > 0; ++sweep) {
      if (stop.stop_requested()) throw Cancelled();
      const bool downwards = sweep % 2 == 1;
      for (int step = 1; step <= last - first; ++step) sort_row(downwards ? first + step : last - step, downwards);
      if (const int64_t count = crossings(first, last); count < fewest) {
        fewest = count;
        best = saved(first, last);
      }
    }
    std::copy(best.begin(), best.end(), grid_.rows[first].data());
    for (int row = first; row <= last; ++row) renumber(row);
  }

 private:
  Slot& slot(int index) { return grid_.slots[index]; }

  // The heaviest branch goes in the middle, the next to its right, the next to its left, and so on.
  void branches_left_to_right(int at, std::vector<int>& branches) {
    const std::span<int> segments = grid_.down[at];
    const bool ported = slot(at).kind == SlotKind::kFrame;
    std::sort(segments.begin(), segments.end(), [&](int a, int b) {
      const Segment& first = grid_.segments[a];
      const Segment& second = grid_.segments[b];
      if (ported) return first.upper_port < second.upper_port;
      return std::pair(-slot(first.lower).below, a) < std::pair(-slot(second.lower).below, b);
    });
    const bool even =
        ported || segments.empty() ||
        slot(grid_.segments[segments.front()].lower).below == slot(grid_.segments[segments.back()].lower).below;
    branches.resize(segments.size());
    const size_t middle = (segments.size() - 1) / 2;
    for (size_t i = 0; i < segments.size(); ++i) {
      const size_t place = even ? i : i % 2 == 1 ? middle + (i + 1) / 2 : middle - i / 2;
      branches[place] = grid_.segments[segments[i]].lower;
    }
  }

  // A position in the row, with a fraction that tells a frame's ports apart.
  double end_of(int index, double port) { return slot(index).position + port / (slot(index).width + 1); }
  double upper_end(const Segment& segment) { return end_of(segment.upper, segment.upper_port); }
  double lower_end(const Segment& segment) { return end_of(segment.lower, segment.lower_port); }

  // By the mean position of each slot's neighbours in the row swept before. A slot without any keeps its place.
  void sort_row(int row, bool downwards) {
    const std::span<int> slots = grid_.rows[row];
    if (slots.size() < 2) return;
    const Buckets& joined = downwards ? grid_.up : grid_.down;
    movable_.clear();
    for (const int at : slots) {
      if (joined[at].empty()) continue;
      double sum = 0;
      for (const int segment : joined[at]) {
        sum += downwards ? upper_end(grid_.segments[segment]) : lower_end(grid_.segments[segment]);
      }
      key_[at] = sum / joined[at].size();
      movable_.push_back(at);
    }
    std::sort(movable_.begin(), movable_.end(), [&](int a, int b) {
      return std::pair(key_[a], slot(a).position) < std::pair(key_[b], slot(b).position);
    });
    auto next = movable_.begin();
    for (int& at : slots) {
      if (!joined[at].empty()) at = *next++;
    }
    renumber(row);
  }

  void renumber(int row) {
    int position = 0;
    for (const int at : grid_.rows[row]) slot(at).position = position++;
  }

  std::vector<int> saved(int first, int last) {
    return {grid_.rows[first].data(), grid_.rows[last].data() + grid_.rows[last].size()};
  }

  int64_t crossings(int first, int last) {
    int64_t count = 0;
    for (int row = first; row < last; ++row) {
      ends_.clear();
      for (const int at : grid_.rows[row]) {
        for (const int index : grid_.down[at]) {
          ends_.emplace_back(upper_end(grid_.segments[index]), lower_end(grid_.segments[index]));
        }
      }
      std::sort(ends_.begin(), ends_.end());
      count += inversions();
    }
    return count;
  }

  // Of the lower ends, by merge sort.
  int64_t inversions() {
    const auto by_lower_end = [](const auto& a, const auto& b) { return a.second < b.second; };
    if (std::is_sorted(ends_.begin(), ends_.end(), by_lower_end)) return 0;
    int64_t count = 0;
    for (size_t run = 1; run < ends_.size(); run *= 2) {
      for (size_t start = 0; start + run < ends_.size(); start += 2 * run) {
        const auto middle = ends_.begin() + start + run;
        const auto end = ends_.begin() + std::min(start + 2 * run, ends_.size());
        for (auto right = middle; right != end; ++right) {
          count += middle - std::upper_bound(middle - run, middle, *right, by_lower_end);
        }
        const std::vector left(middle - run, middle);
        const std::vector right(middle, end);
        std::merge(left.begin(), left.end(), right.begin(), right.end(), middle - run, by_lower_end);
      }
    }
    return count;
  }

  Grid& grid_;
  std::vector<double> key_;
  std::vector<int> movable_;
  std::vector<std::pair<double, double>> ends_;
};

}  // namespace

void order_slots(Grid& grid, const std::stop_token& stop) {
  const size_t slot_count = grid.slots.size();
  grid.rows = Buckets(grid.row_count, slot_count, [&](size_t slot) { return grid.slots[slot].row; });
  grid.down = Buckets(slot_count, grid.segments.size(), [&](size_t segment) { return grid.segments[segment].upper; });
  grid.up = Buckets(slot_count, grid.segments.size(), [&](size_t segment) { return grid.segments[segment].lower; });
  for (int row = grid.row_count - 1; row >= 0; --row) {
    for (const int at : grid.rows[row]) {
      int below = 0;
      for (const int segment : grid.down[at]) below = std::max(below, grid.slots[grid.segments[segment].lower].below);
      grid.slots[at].below = below + grid.slots[at].mass;
    }
  }

  RowOrder order(grid);
  order.walk();
  // A row of one slot parts the rows above from those below, so each stretch keeps its own best order.
  for (int first = 0, row = 1; row < grid.row_count; ++row) {
    if (grid.rows[row].size() > 1 && row + 1 < grid.row_count) continue;
    order.untangle(first, row, stop);
    first = row;
  }
}

}  // namespace shapescope::figures
