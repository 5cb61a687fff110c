#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/figures/layout/grid.h"
#include "core/support/error.h"

namespace shapescope::figures {
namespace {

constexpr double kNodeGap = 22;
constexpr double kLaneGap = 16;
constexpr double kLabelGap = 6;
constexpr double kPortGap = 22;
constexpr double kPortInset = 9;
constexpr int kRelaxingRounds = 6;
constexpr double kFar = std::numeric_limits<double>::infinity();

// The segments of the heaviest path. Of equal branches it takes the middle one.
std::vector<int> trunk_of(const Grid& grid) {
  int at = 0;
  for (size_t slot = 0; slot < grid.slots.size(); ++slot) {
    const auto merit = [&](size_t index) { return std::pair(grid.slots[index].below, -grid.slots[index].row); };
    if (merit(slot) > merit(at)) at = static_cast<int>(slot);
  }
  std::vector<int> trunk;
  std::vector<std::pair<int, int>> heaviest;
  while (!grid.down[at].empty()) {
    heaviest.clear();
    for (const int segment : grid.down[at]) {
      const Slot& lower = grid.slots[grid.segments[segment].lower];
      if (lower.below + grid.slots[at].mass == grid.slots[at].below) heaviest.emplace_back(lower.position, segment);
    }
    std::sort(heaviest.begin(), heaviest.end());
    trunk.push_back(heaviest[(heaviest.size() - 1) / 2].second);
    at = grid.segments[trunk.back()].lower;
  }
  return trunk;
}

// How much each segment gains by being straight: the trunk, then lanes, then plain chains, then heavy branches.
std::vector<double> straightness_merits(const Grid& grid, const std::vector<int>& trunk) {
  std::vector<double> merits;
  merits.reserve(grid.segments.size());
  for (const Segment& segment : grid.segments) {
    const Slot& upper = grid.slots[segment.upper];
    const Slot& lower = grid.slots[segment.lower];
    const bool lane = upper.mass == 0 && lower.mass == 0;
    const bool chain = grid.down[segment.upper].size() == 1 && grid.up[segment.lower].size() == 1;
    merits.push_back(1 + (lane ? 4 : 0) + (chain ? 8 : 0) + lower.below / (upper.below + 1.0));
  }
  for (const int segment : trunk) merits[segment] = 1e9;
  return merits;
}

// Between two rows, straightens the most deserving set of segments that neither cross nor share a slot.
void straighten(Grid& grid, const std::vector<double>& merits) {
  struct Chain {
    double merit = 0;
    int last = -1;
  };
  std::vector<Chain> best;  // a Fenwick tree over lower positions
  std::vector<int> before(grid.segments.size());
  const auto best_left_of = [&](size_t position) {
    Chain chain;
    for (size_t i = position; i > 0; i &= i - 1) chain = best[i].merit > chain.merit ? best[i] : chain;
    return chain;
  };
  const auto lower_position = [&](int segment) { return grid.slots[grid.segments[segment].lower].position; };
  for (int row = 0; row + 1 < grid.row_count; ++row) {
    best.assign(grid.rows[row + 1].size() + 1, {});
    for (const int upper : grid.rows[row]) {
      const std::span<int> segments = grid.down[upper];
      std::sort(segments.begin(), segments.end(), [&](int a, int b) { return lower_position(a) > lower_position(b); });
      for (const int segment : segments) {
        const Chain left = best_left_of(lower_position(segment));
        before[segment] = left.last;
        const Chain chain{left.merit + merits[segment], segment};
        for (size_t i = lower_position(segment) + 1; i < best.size(); i += i & -i) {
          if (chain.merit > best[i].merit) best[i] = chain;
        }
      }
    }
    for (int segment = best_left_of(best.size() - 1).last; segment >= 0; segment = before[segment]) {
      grid.segments[segment].straight = true;
    }
  }
}

// Slots joined by straight segments move as one column.
class Columns {
 public:
  explicit Columns(Grid& grid) : grid_(grid), column_of_(grid.slots.size(), -1), shift_(grid.slots.size()) {
    for (int row = 0; row < grid.row_count; ++row) {
      for (const int slot : grid.rows[row]) join_column(slot);
    }
    members_ = Buckets(x_.size(), grid.slots.size(), [&](size_t slot) { return column_of_[slot]; });
  }

  // Packs the columns on both sides against the one that holds `trunk_slot`.
  void pack(int trunk_slot) {
    sort_left_to_right();
    std::vector<bool> right_of_trunk(x_.size());
    right_of_trunk[column_of_[trunk_slot]] = true;
    for (const int column : order_) {
      x_[column] = std::max(0.0, limit(column, -1));
      for (const int slot : members_[column]) {
        if (const int left = beside(slot, -1); left >= 0 && right_of_trunk[column_of_[left]])
          right_of_trunk[column] = true;
      }
    }
    for (auto column = order_.rbegin(); column != order_.rend(); ++column) {
      if (!right_of_trunk[*column] && limit(*column, 1) != kFar) x_[*column] = limit(*column, 1);
    }
  }

  // Moves each column towards those that it is joined to.
  void relax() {
    std::reverse(order_.begin(), order_.end());
    for (const int column : order_) {
      double pull = 0;
      int count = 0;
      for (const int slot : members_[column]) {
        for (const Buckets* side : {&grid_.down, &grid_.up}) {
          for (const int index : (*side)[slot]) {
            const Segment& segment = grid_.segments[index];
            if (segment.straight) continue;
            const double slant = x_of(segment.lower) + segment.lower_port - x_of(segment.upper) - segment.upper_port;
            pull += side == &grid_.down ? slant : -slant;
            ++count;
          }
        }
      }
      if (count == 0) continue;
      x_[column] = std::max(limit(column, -1), std::min(std::round(x_[column] + pull / count), limit(column, 1)));
    }
  }

  double x_of(int slot) const { return x_[column_of_[slot]] + shift_[slot]; }

 private:
  void join_column(int slot) {
    for (const int index : grid_.up[slot]) {
      const Segment& segment = grid_.segments[index];
      if (!segment.straight) continue;
      column_of_[slot] = column_of_[segment.upper];
      shift_[slot] = shift_[segment.upper] + segment.upper_port - segment.lower_port;
      return;
    }
    column_of_[slot] = static_cast<int>(x_.size());
    x_.push_back(0);
  }

  // The neighbour in the row to the left (-1) or right (1), or -1.
  int beside(int slot, int side) const {
    const std::span<const int> row = std::as_const(grid_).rows[grid_.slots[slot].row];
    const auto position = static_cast<size_t>(grid_.slots[slot].position) + side;
    return position < row.size() ? row[position] : -1;
  }

  static double distance(const Slot& a, const Slot& b) {
    const bool labelled = a.kind == SlotKind::kLabel || b.kind == SlotKind::kLabel;
    const double gap = labelled ? kLabelGap : a.mass > 0 && b.mass > 0 ? kNodeGap : kLaneGap;
    return std::ceil((a.width + b.width) / 2 + gap);
  }

  // How far to one side the column can go.
  double limit(int column, int side) const {
    double nearest = kFar;
    for (const int slot : members_[column]) {
      const int other = beside(slot, side);
      if (other < 0) continue;
      nearest =
          std::min(nearest, side * (x_of(other) - shift_[slot]) - distance(grid_.slots[slot], grid_.slots[other]));
    }
    return side * nearest;
  }

  // Straight segments never cross, so "is to the left of" has no cycles.
  void sort_left_to_right() {
    std::vector<int> waiting(x_.size());
    for (size_t slot = 0; slot < grid_.slots.size(); ++slot)
      waiting[column_of_[slot]] += grid_.slots[slot].position > 0;
    for (size_t column = 0; column < x_.size(); ++column) {
      if (waiting[column] == 0) order_.push_back(static_cast<int>(column));
    }
    for (size_t next = 0; next < order_.size(); ++next) {
      for (const int slot : members_[order_[next]]) {
        const int right = beside(slot, 1);
        if (right >= 0 && --waiting[column_of_[right]] == 0) order_.push_back(column_of_[right]);
      }
    }
  }

  Grid& grid_;
  std::vector<int> column_of_;
  std::vector<double> shift_;  // of a slot from its column
  std::vector<double> x_;
  Buckets members_;
  std::vector<int> order_;
};

// Spreads the segments that meet one side of a node, in the order of their far ends. A straight one keeps the middle.
void spread_ports(Grid& grid, int slot, bool top) {
  const std::span<int> segments = top ? grid.up[slot] : grid.down[slot];
  if (segments.size() < 2) return;
  const auto far_end = [&](int index) {
    const Segment& segment = grid.segments[index];
    return top ? grid.slots[segment.upper].x + segment.upper_port : grid.slots[segment.lower].x + segment.lower_port;
  };
  std::sort(segments.begin(), segments.end(), [&](int a, int b) { return far_end(a) < far_end(b); });
  const double last = segments.size() - 1.0;
  const auto straight =
      std::find_if(segments.begin(), segments.end(), [&](int i) { return grid.segments[i].straight; });
  const double middle = straight == segments.end() ? last / 2 : static_cast<double>(straight - segments.begin());
  const double room = std::max(0.0, grid.slots[slot].width / 2 - kPortInset);
  const double gap = std::min(kPortGap, room / std::max(middle, last - middle));
  for (size_t i = 0; i < segments.size(); ++i) {
    Segment& segment = grid.segments[segments[i]];
    (top ? segment.lower_port : segment.upper_port) = (i - middle) * gap;
  }
}

}  // namespace

void place_slots(Grid& grid, const std::stop_token& stop) {
  const std::vector<int> trunk = trunk_of(grid);
  straighten(grid, straightness_merits(grid, trunk));
  Columns columns(grid);
  columns.pack(trunk.empty() ? 0 : grid.segments[trunk.front()].upper);
  for (int round = 0; round < kRelaxingRounds; ++round) {
    if (stop.stop_requested()) throw Cancelled();
    columns.relax();
  }
  const int slot_count = static_cast<int>(grid.slots.size());
  for (int slot = 0; slot < slot_count; ++slot) grid.slots[slot].x = columns.x_of(slot);
  for (int slot = 0; slot < slot_count; ++slot) {
    if (grid.slots[slot].kind != SlotKind::kNode) continue;
    spread_ports(grid, slot, true);
    spread_ports(grid, slot, false);
  }
}

}  // namespace shapescope::figures
