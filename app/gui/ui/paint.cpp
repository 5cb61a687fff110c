#include "app/gui/ui/paint.h"

#include <array>
#include <cmath>
#include <utility>

#include "app/gui/ui/probe.h"
#include "app/gui/ui/texture.h"
#include "app/gui/ui/theme.h"
#include "core/drawing/glyph_atlas.h"

namespace shapescope::gui::ui {
namespace {

using drawing::GlyphAtlas;

drawing::Palette in_window_colors(drawing::Palette palette) {
  palette.canvas = unpacked(colors().canvas);
  palette.accent = unpacked(colors().accent);
  palette.error = unpacked(colors().error);
  return palette;
}

// ImGui's fonts come in a few sizes and blur between them, so drawings have letters of their own.
class Lettering {
 public:
  void begin() {
    // Starting afresh in mid-frame would spoil what is drawn already, and is no help if one frame filled the atlas.
    const int frame = ImGui::GetFrameCount();
    if (frame != last_frame_ && atlas_.overflowed() && filled_in_ > cleared_in_) {
      atlas_.clear();
      cleared_in_ = frame;
    }
    last_frame_ = frame;
  }

  void write(const drawing::Text& text, const Projection& projection) {
    const ImVec2 start = projection.on_screen(drawing::baseline_start(text));
    const double size = text.size * projection.zoom;
    const float baseline = std::round(start.y);
    double pen = start.x;
    for (const char32_t character : drawing::code_points(text.text)) {
      const double column = std::floor(pen);
      const GlyphAtlas::Glyph glyph = atlas_.find(character, size, text.weight, pen - column);
      pen += drawing::character_width(character, size, text.weight);
      if (glyph.width == 0) continue;
      const Rect place = Rect::at(ImVec2(column + glyph.left, baseline + glyph.top), ImVec2(glyph.width, glyph.height));
      constexpr float kTexel = 1.0F / GlyphAtlas::kSide;
      ImGui::GetWindowDrawList()->AddImage(texture_.id(), place.min, place.max, {glyph.x * kTexel, glyph.y * kTexel},
                                           {(glyph.x + glyph.width) * kTexel, (glyph.y + glyph.height) * kTexel},
                                           packed(text.color));
    }
    probe_text(text.text, {ImVec2(start.x, baseline - size), ImVec2(pen, baseline + size / 4)});
  }

  void end() {
    const auto [first, count] = atlas_.take_changed_rows();
    if (count > 0) texture_.replace_rows(first, count, atlas_.rgba_row(first));
    if (std::exchange(glyph_count_, atlas_.glyph_count()) != atlas_.glyph_count()) filled_in_ = last_frame_;
  }

 private:
  GlyphAtlas atlas_;
  Texture texture_{GlyphAtlas::kSide, GlyphAtlas::kSide, nullptr};
  size_t glyph_count_ = 0;
  int last_frame_ = 0;
  int cleared_in_ = 0;
  int filled_in_ = 0;
};

class ShapePainter {
 public:
  explicit ShapePainter(const Projection& projection) : projection_(projection) {}

  void operator()(const drawing::Box& box) {
    // Whole pixels keep thin borders sharp.
    Rect rect = projection_.on_screen(box.rect);
    rect.min = {std::round(rect.min.x), std::round(rect.min.y)};
    rect.max = {std::max(std::round(rect.max.x), rect.min.x + 1), std::max(std::round(rect.max.y), rect.min.y + 1)};
    const auto radius = static_cast<float>(box.radius * projection_.zoom);
    list_.AddRectFilled(rect.min, rect.max, packed(box.fill), radius < 1.5F ? 0 : radius);
    if (!box.stroke.color.visible()) return;
    const float width = std::max(1.0F, std::round(width_of(box.stroke)));
    const float inset = std::fmod(width, 2.0F) / 2;
    rect = rect.inset(inset, inset);
    list_.PathRect(rect.min, rect.max, radius);
    stroke_path(box.stroke, width, true);
  }

  void operator()(const drawing::Polygon& polygon) {
    if (polygon.fill.visible()) {
      // ImGui smooths the outside of a polygon only if it runs clockwise.
      double area = 0;
      for (size_t i = 2; i < polygon.points.size(); ++i) {
        const drawing::Point a = polygon.points[i - 1] - polygon.points[0];
        const drawing::Point b = polygon.points[i] - polygon.points[0];
        area += a.x * b.y - a.y * b.x;
      }
      trace(polygon.points);
      if (area < 0) std::reverse(list_._Path.begin(), list_._Path.end());
      list_.PathFillConvex(packed(polygon.fill));
    }
    if (!polygon.stroke.color.visible()) return;
    // Side by side, as ImGui thins a line towards a sharp corner.
    for (size_t i = 0; i < polygon.points.size(); ++i) {
      trace(std::array{polygon.points[i], polygon.points[(i + 1) % polygon.points.size()]});
      stroke_path(polygon.stroke, width_of(polygon.stroke), false);
    }
  }

  void operator()(const drawing::Line& line) {
    trace(line.points);
    stroke_path(line.stroke, width_of(line.stroke), false);
  }

  void operator()(const drawing::Curve& curve) {
    (*this)(drawing::Line{drawing::flattened(curve, projection_.zoom), curve.stroke});
  }

  void operator()(const drawing::Text& /*text*/) {}
  void operator()(const drawing::Picture& /*picture*/) {}

 private:
  float width_of(const drawing::Stroke& stroke) const { return static_cast<float>(stroke.width * projection_.zoom); }

  void trace(std::span<const drawing::Point> points) {
    for (const drawing::Point point : points) list_.PathLineToMergeDuplicate(projection_.on_screen(point));
  }

  void stroke_path(const drawing::Stroke& stroke, float width, bool closed) {
    // ImGui draws no line thinner than a pixel, so a thinner one is paler.
    const ImU32 color = packed(drawing::faded(stroke.color, std::min(width, 1.0F)));
    if (!stroke.dashed || list_._Path.empty()) {
      list_.PathStroke(color, closed ? ImDrawFlags_Closed : 0, width);
      return;
    }
    std::vector<drawing::Point> points;
    for (const ImVec2 point : list_._Path) points.push_back({point.x, point.y});
    if (closed) points.push_back(points.front());
    list_.PathClear();
    for (const auto& dash : drawing::dashes(points, std::max(2.0, drawing::kDashLength * projection_.zoom))) {
      for (const drawing::Point point : dash) list_.PathLineToMergeDuplicate(ImVec2(point.x, point.y));
      list_.PathStroke(color, 0, width);
    }
  }

  const Projection& projection_;
  ImDrawList& list_ = *ImGui::GetWindowDrawList();
};

}  // namespace

const drawing::Palette& drawing_palette() {
  if (is_dark()) {
    static const drawing::Palette dark = in_window_colors(drawing::dark_palette());
    return dark;
  }
  static const drawing::Palette light = in_window_colors(drawing::light_palette());
  return light;
}

void paint(const drawing::DisplayList& list, const Projection& projection) {
  ShapePainter shapes(projection);
  for (const drawing::Item& item : list.items) std::visit(shapes, item);

  // Never destroyed: its texture goes with the window.
  static Lettering& lettering = *new Lettering;
  lettering.begin();
  for (const drawing::Item& item : list.items) {
    if (const auto* text = std::get_if<drawing::Text>(&item)) lettering.write(*text, projection);
  }
  lettering.end();
}

}  // namespace shapescope::gui::ui
