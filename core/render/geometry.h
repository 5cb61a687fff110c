#pragma once

#include <algorithm>

// Drawings are measured in pixels at 100%, with y pointing down.
namespace shapescope::render {

struct Point {
  double x = 0;
  double y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
  bool operator==(const Point&) const = default;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  static Rect between(Point a, Point b) {
    const Point least{std::min(a.x, b.x), std::min(a.y, b.y)};
    return {least.x, least.y, std::max(a.x, b.x) - least.x, std::max(a.y, b.y) - least.y};
  }
  static Rect around(Point center, double width, double height) {
    return {center.x - width / 2, center.y - height / 2, width, height};
  }

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point origin() const { return {x, y}; }
  Point center() const { return {x + width / 2, y + height / 2}; }
  bool contains(Point p) const { return p.x >= x && p.x < right() && p.y >= y && p.y < bottom(); }
  bool touches(const Rect& other) const {
    return x <= other.right() && other.x <= right() && y <= other.bottom() && other.y <= bottom();
  }
  Rect grown(double margin) const { return {x - margin, y - margin, width + 2 * margin, height + 2 * margin}; }
  Rect moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
  Rect joined(const Rect& other) const {
    return between({std::min(x, other.x), std::min(y, other.y)},
                   {std::max(right(), other.right()), std::max(bottom(), other.bottom())});
  }
  bool operator==(const Rect&) const = default;
};

}  // namespace shapescope::render
