#pragma once

#include "core/figures/scene/scene.h"

namespace shapescope::figures {

// A whole scene in a thumbnail. A long one is squeezed more than it is narrowed, or it would be a hair.
class Overview {
 public:
  Overview(const Rect& scene_bounds, double most_width, double most_height);

  // Its top left corner is at 0, 0.
  const Rect& bounds() const { return bounds_; }
  Point of_scene(Point point) const;
  Rect of_scene(const Rect& rect) const;
  Point in_scene(Point point) const;

  // The number of its items follows its size, not the scene's.
  DisplayList picture(const Scene& scene, const Marks& marks, const Palette& palette) const;

 private:
  Rect scene_bounds_;
  Rect bounds_;
  Point scale_;
};

}  // namespace shapescope::figures
