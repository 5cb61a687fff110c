#pragma once

#include <stop_token>
#include <vector>

#include "core/figures/layout/buckets.h"

// The inside of one frame while it is laid out: rows of slots, with segments only between neighbouring rows.
namespace shapescope::figures {

struct Arc {
  int from = 0;
  int to = 0;
};

// Each node's rank, such that every arc leads to a greater one. Side inputs sink to just above their first reader.
std::vector<int> rank_nodes(size_t node_count, const std::vector<Arc>& arcs);

enum class SlotKind { kNode, kFrame, kLabel, kLane };

struct Slot {
  SlotKind kind = SlotKind::kLane;
  int row = 0;
  double width = 0;
  double height = 0;
  int mass = 0;      // what a path gains by passing through; 0 for lanes and labels
  int below = 0;     // the mass of the heaviest path that starts here
  int position = 0;  // within the row
  double x = 0;      // of the middle
};

struct Segment {
  int upper = 0;
  int lower = 0;
  // From the slot's middle. A frame fixes its ports; the others are chosen last.
  double upper_port = 0;
  double lower_port = 0;
  bool straight = false;
};

struct Grid {
  std::vector<Slot> slots;
  std::vector<Segment> segments;
  int row_count = 0;
  Buckets rows;  // slots, left to right
  Buckets down;  // segments by their upper slot
  Buckets up;    // segments by their lower slot
};

// Fills in the buckets and each slot's `below` and `position`, looking for an order with few crossings.
void order_slots(Grid& grid, const std::stop_token& stop);

// Sets each slot's `x` and each segment's ports. The heaviest path becomes one straight line.
void place_slots(Grid& grid, const std::stop_token& stop);

}  // namespace shapescope::figures
