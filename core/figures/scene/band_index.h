#pragma once

#include <vector>

#include "core/figures/drawing.h"

namespace shapescope::figures {

// Finds the rectangles in a part of a tall drawing without looking at the rest.
class BandIndex {
 public:
  // They are numbered in the order of adding.
  void add(const Rect& rect);
  // In ascending order.
  std::vector<int> touching(const Rect& area) const;

 private:
  std::vector<Rect> rects_;
  std::vector<std::vector<int>> bands_;
};

}  // namespace shapescope::figures
