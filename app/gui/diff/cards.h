#pragma once

#include <span>

#include "app/gui/diff/pair.h"

namespace shapescope::gui::comparing {

// A layer in the list. One that does the work of several on the other side covers all their rows.
struct LayerCard {
  LayerId layer = kNoLayer;
  size_t first = 0;  // `first` and `end` count the listed rows
  size_t end = 0;
  std::optional<diff::Verdict> finding;
  bool seen_through = true;
};

// One side's cards from top to bottom, for the rows in `listed`.
std::vector<LayerCard> cards_of(const Pair& pair, std::span<const size_t> listed, size_t side);

// Those that cover any of the listed rows from `first` to before `end`.
std::span<const LayerCard> cards_within(std::span<const LayerCard> cards, size_t first, size_t end);

}  // namespace shapescope::gui::comparing
