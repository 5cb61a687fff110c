#include "core/render/display_list.h"

#include <cmath>

namespace shapescope::render {

Point baseline_start(const Text& text) {
  Point start{text.at.x, text.at.y + kBaselineDrop * text.size};
  if (text.align == Align::kLeft) return start;
  start.x -= text_width(text.text, text.size, text.weight) / (text.align == Align::kCenter ? 2 : 1);
  return start;
}

std::vector<Point> flattened(const BezierPath& curve, double scale) {
  if (curve.points.empty()) return {};
  std::vector<Point> points{curve.points.front()};
  for (size_t i = 0; i + 3 < curve.points.size(); i += 3) {
    const Point* p = &curve.points[i];
    const Rect hull = Rect::between(p[0], p[1]).joined(Rect::between(p[2], p[3]));
    const bool straight = hull.width == 0 || hull.height == 0;
    const int steps =
        straight ? 1 : static_cast<int>(std::clamp(2 * std::sqrt((hull.width + hull.height) * scale), 2., 48.));
    for (int step = 1; step < steps; ++step) {
      const double t = static_cast<double>(step) / steps;
      const double s = 1 - t;
      points.push_back(p[0] * (s * s * s) + p[1] * (3 * s * s * t) + p[2] * (3 * s * t * t) + p[3] * (t * t * t));
    }
    if (p[3] != points.back()) points.push_back(p[3]);
  }
  return points;
}

std::vector<std::vector<Point>> dashes(std::span<const Point> points, double dash_length) {
  if (points.empty()) return {};
  std::vector<std::vector<Point>> parts{{points.front()}};
  bool drawing = true;
  double left = dash_length;
  for (size_t i = 1; i < points.size(); ++i) {
    const Point step = points[i] - points[i - 1];
    const double length = std::hypot(step.x, step.y);
    double done = 0;
    while (length - done > left) {
      done += left;
      const Point turn = points[i - 1] + step * (done / length);
      if (!drawing) parts.emplace_back();
      parts.back().push_back(turn);
      drawing = !drawing;
      left = dash_length;
    }
    left -= length - done;
    if (drawing) parts.back().push_back(points[i]);
  }
  return parts;
}

Polygon arrowhead(Point from, Point tip, double length, Color color) {
  const Point back = from - tip;
  const Point along = back * (length / std::max(std::hypot(back.x, back.y), 1e-9));
  const Point across = Point{-along.y, along.x} * 0.48;
  return {.points = {tip, tip + along - across, tip + along + across}, .fill = color};
}

}  // namespace shapescope::render
