#include "core/drawing/scene/parts.h"

#include <cmath>

#include "core/support/text.h"

namespace shapescope::drawing {
namespace {

constexpr double kLabelPadding = 4;
constexpr double kTimesWidth = 0.84;  // of the sign between two sizes with its spaces, in ems
constexpr double kSpareRoom = 14;
constexpr double kSmallestLabel = 0.85;  // of its usual size, before any text is cut

struct ShapeWords {
  std::vector<std::string> sizes;
  std::string rest;  // folded values, or all of the text where there are no axes

  double width(double size) const {
    double total = text_width(rest, size) + kTimesWidth * size * (std::max<size_t>(sizes.size(), 1) - 1);
    for (const std::string& text : sizes) total += text_width(text, size);
    return total;
  }
};

ShapeWords words_of(const Inference& inference, const Outline& outline, ValueId value) {
  const Tensor& tensor = inference.tensor(value);
  ShapeWords words;
  if (!tensor.shape || tensor.shape->empty()) {
    words.rest = printable(shape_text(tensor));
  } else {
    for (const Dim& dim : *tensor.shape) {
      std::string text = printable(to_string(dim));
      const bool compound = std::erase(text, ' ') > 0 && !text.starts_with("min(") && !text.starts_with("max(");
      words.sizes.push_back(compound && tensor.shape->size() > 1 ? "(" + text + ")" : text);
    }
  }
  if (outline.is_static[value] && tensor.elements) words.rest += " = " + printable(elements_text(tensor, 6));
  return words;
}

// Cuts the longest pieces first.
void shorten_words(ShapeWords& words, double width, double size) {
  const ShapeWords whole = words;
  for (double most = width; words.width(size) > width && most > size; most *= 0.9) {
    words.rest = shortened(whole.rest, most, size);
    for (size_t i = 0; i < words.sizes.size(); ++i) words.sizes[i] = shortened(whole.sizes[i], most, size);
  }
  while (words.width(size) > width && words.sizes.size() > 1) {
    words.sizes.pop_back();
    words.rest = "…";
  }
}

}  // namespace

double label_room(const Inference& inference, const Outline& outline, ValueId value) {
  const double width = words_of(inference, outline, value).width(kLabelText);
  return std::min(2 * std::ceil((width + 2 * kLabelPadding + kSpareRoom) / 2), kWidestLabel);
}

bool label_fits(const Inference& inference, const Outline& outline, ValueId value, double room) {
  return (label_room(inference, outline, value) - kSpareRoom) * kSmallestLabel <= room ||
         (inference.tensor(value).shape && constant_sizes(*inference.tensor(value).shape) && room > 3 * kSpareRoom);
}

void paint_shape(Painting& painting, const Outline& outline, ValueId value, const Rect& room, Color behind, Color ink,
                 double size) {
  const Palette& palette = painting.palette;
  const Marks& marks = painting.marks;
  const Subject subject{.value = value};
  ShapeWords words = words_of(painting.inference, outline, value);
  const double inner = room.width - kLabelPadding;
  size *= std::clamp(inner / words.width(size), kSmallestLabel, 1.0);
  shorten_words(words, inner + 0.01, size);

  const Rect pill = Rect::around(room.center(), words.width(size) + 2 * kLabelPadding, room.height);
  Box backing{.rect = pill, .fill = behind, .radius = 4};
  if (marks.has(subject, Marks::kFound)) {
    backing = {pill, mixed(behind, palette.found, 0.35), {palette.found}, 4};
    ink = palette.text;
  } else if (marks.has(subject, Marks::kChanged) && !marks.tracing()) {
    backing = {pill, mixed(behind, palette.changed, 0.1), {faded(palette.changed, 0.55)}, pill.height / 2};
    ink = palette.changed;
  }
  painting.list.add(backing);
  painting.spots.push_back({Spot::Kind::kShape, pill, subject});
  ink = dimmed(painting, subject, ink);

  Point pen{pill.x + kLabelPadding, pill.center().y};
  for (int32_t axis = 0; axis < static_cast<int32_t>(words.sizes.size()); ++axis) {
    if (axis > 0) {
      painting.list.add(Text{pen + Point{kTimesWidth * size / 2, 0}, "×", faded(ink, 0.6), size, Weight::kRegular, Align::kCenter});
      pen.x += kTimesWidth * size;
    }
    const double width = text_width(words.sizes[axis], size);
    const Rect cell{pen.x - 2, pill.y + 1, width + 4, pill.height - 2};
    const bool faulty = marks.is_at_fault({value, axis});
    const bool lit = faulty || marks.is_traced({value, axis});
    if (lit) painting.list.add(Box{.rect = cell, .fill = faulty ? palette.error : trace_color(painting), .radius = 3});
    painting.list.add(Text{pen, words.sizes[axis], lit ? palette.surface : ink, size});
    painting.spots.push_back({Spot::Kind::kAxis, cell.grown(1), subject, axis});
    pen.x += width;
  }
  if (!words.rest.empty()) painting.list.add(Text{pen, words.rest, ink, size});
}

Color trace_color(const Painting& painting) {
  return painting.marks.tracing_error() ? painting.palette.error : painting.palette.accent;
}

Color dimmed(const Painting& painting, Subject subject, Color color) {
  const Marks& marks = painting.marks;
  // An error's path is lit unasked, so it leaves the rest readable.
  if (!marks.tracing() || marks.tracing_error()) return color;
  if (marks.has(subject, Marks::kTraced) || marks.has(subject, Marks::kFailed)) return color;
  return subject == marks.selected ? color : mixed(color, painting.palette.canvas, 0.5);
}

void paint_halo(Painting& painting, Subject subject, const Rect& rect, double radius) {
  const Palette& palette = painting.palette;
  const double unit = std::max(1.0, 0.7 / painting.zoom);
  if (painting.marks.has(subject, Marks::kFound)) {
    painting.list.add(Box{.rect = rect.grown(5 * unit), .fill = faded(palette.found, 0.6), .radius = radius + 5 * unit});
  }
  if (subject == painting.marks.selected) {
    painting.list.add(Box{.rect = rect.grown(3 * unit), .stroke = {palette.accent, 2 * unit}, .radius = radius + 3 * unit});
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
    painting.list.add(Polygon{{center + Point{0, -8}, center + Point{8.5, 7}, center + Point{-8.5, 7}}, palette.warning, {palette.canvas}});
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
  if (text.text.empty() || width < text.size) return 0;
  text.text = shortened(text.text, width, text.size, text.weight);
  const double taken = text_width(text.text, text.size, text.weight);
  painting.list.add(std::move(text));
  return taken;
}

}  // namespace shapescope::drawing
