#include "core/figures/scene/parts.h"

namespace shapescope::figures {

Color trace_color(const Painting& painting) {
  return painting.marks.tracing_error() ? painting.palette.error : painting.palette.accent;
}

Color dimmed(const Painting& painting, Subject subject, Color color) {
  const Marks& marks = painting.marks;
  if (marks.has(subject, Marks::kUnreached) && subject != marks.selected)
    return mixed(color, painting.palette.canvas, 0.5);
  // An error's path is lit unasked, so it leaves the rest readable.
  if (!marks.tracing() || marks.tracing_error()) return color;
  if (marks.has(subject, Marks::kTraced) || marks.has(subject, Marks::kFailed)) return color;
  return subject == marks.selected ? color : mixed(color, painting.palette.canvas, 0.5);
}

void paint_halo(Painting& painting, Subject subject, const Rect& rect, double radius) {
  const Palette& palette = painting.palette;
  const double unit = std::max(1.0, 0.7 / painting.zoom);
  if (painting.marks.has(subject, Marks::kFound)) {
    painting.list.add(
        Box{.rect = rect.grown(5 * unit), .fill = faded(palette.found, 0.6), .radius = radius + 5 * unit});
  }
  if (subject == painting.marks.selected) {
    painting.list.add(
        Box{.rect = rect.grown(3 * unit), .stroke = {palette.accent, 2 * unit}, .radius = radius + 3 * unit});
  }
}

void paint_badge(Painting& painting, Subject subject, Point center) {
  const Palette& palette = painting.palette;
  const bool failed = painting.marks.has(subject, Marks::kFailed);
  if (!failed && !painting.marks.has(subject, Marks::kWarned)) return;
  const double unit = failed ? std::max(1.0, 0.8 / painting.zoom) : 1;
  if (failed) {
    painting.list.add(Box{Rect::around(center, 16 * unit, 16 * unit), palette.error, {palette.canvas, 1.5}, 8 * unit});
  } else {
    painting.list.add(Polygon{
        {center + Point{0, -8}, center + Point{8.5, 7}, center + Point{-8.5, 7}}, palette.warning, {palette.canvas}});
    center.y += 1.5;
  }
  painting.list.add(Text{center, "!", palette.surface, (failed ? 11.5 : 10) * unit, Weight::kBold, Align::kCenter});
}

void paint_chevron(Painting& painting, Point center, bool open, Color color) {
  const Point along = open ? Point{0, 2} : Point{2, 0};
  const Point across{along.y * 2, -along.x * 2};
  painting.list.add(Line{{center - along - across, center + along, center - along + across}, {color, 1.5}});
}

double paint_text(Painting& painting, Text text, double width) {
  if (text.text.empty() || width + 0.5 < std::min(2 * text.size, text_width(text.text, text.size, text.weight)))
    return 0;
  text.text = shortened(text.text, width, text.size, text.weight);
  const double taken = text_width(text.text, text.size, text.weight);
  painting.list.add(std::move(text));
  return taken;
}

}  // namespace shapescope::figures
