#include "core/figures/diagrams/field_figure.h"

#include <fmt/format.h>

#include <cmath>

#include "core/figures/example_size.h"

namespace shapescope::figures {
namespace {

constexpr double kPlaneTop = 18;
constexpr double kLargestPlane = 150;
constexpr double kThinnestPlane = 18;
constexpr double kPlaneGap = 34;
constexpr double kLeastRuledElement = 4;

// A tensor's rows and columns at their true proportions.
struct Plane {
  Rect rect;
  int64_t rows = 1;
  int64_t columns = 1;

  Plane(int64_t row_count, int64_t column_count, double side) : rows(row_count), columns(column_count) {
    const double element = side / std::max(rows, columns);
    rect = {0, kPlaneTop, std::max(std::round(columns * element), kThinnestPlane),
            std::max(std::round(rows * element), kThinnestPlane)};
  }

  Point position_of(Point point) const {
    return {(point.x - rect.x) / rect.width * columns, (point.y - rect.y) / rect.height * rows};
  }

  Point at(double row, double column) const {
    return {rect.x + column / columns * rect.width, rect.y + row / rows * rect.height};
  }

  // Never too small to see.
  Rect elements(std::pair<int64_t, int64_t> row_span, std::pair<int64_t, int64_t> column_span) const {
    const Rect exact =
        Rect::between(at(row_span.first, column_span.first), at(row_span.second + 1, column_span.second + 1));
    return Rect::around(exact.center(), std::max(exact.width, 2.0), std::max(exact.height, 2.0));
  }

  void paint(DisplayList& list, const Palette& palette, const std::string& title) const {
    list.add(Text{{rect.x, 7}, title, palette.muted, 10.5});
    list.add(Box{.rect = rect, .fill = mixed(palette.surface, palette.edge, 0.1)});
    const Stroke rule{faded(palette.edge, 0.3)};
    for (int64_t row = 1; row < rows && rect.height / rows >= kLeastRuledElement; ++row) {
      list.add(Line{{at(row, 0), at(row, columns)}, rule});
    }
    for (int64_t column = 1; column < columns && rect.width / columns >= kLeastRuledElement; ++column) {
      list.add(Line{{at(0, column), at(rows, column)}, rule});
    }
    list.add(Box{.rect = rect, .stroke = {palette.edge}});
  }
};

}  // namespace

std::pair<int64_t, int64_t> FieldAxis::seen_by(int64_t element) const {
  if (field.whole) return {0, input - 1};
  const auto inside = [&](double position) { return static_cast<int64_t>(std::clamp(position, 0.0, input - 1.0)); };
  const double start = field.start + element * field.stride;
  return {inside(std::floor(start)), inside(std::ceil(start + field.size) - 1)};
}

int64_t FieldAxis::element_over(double position) const {
  const double element = field.whole || field.stride <= 0 ? position / input * output - 0.5
                                                          : (position - field.start - field.size / 2) / field.stride;
  return static_cast<int64_t>(std::clamp(std::round(element), 0.0, output - 1.0));
}

std::vector<FieldAxis> field_axes(const Inference& inference, ValueId value, std::span<const ReceptiveField> fields) {
  std::vector<FieldAxis> axes;
  for (const ReceptiveField& field : fields) {
    const std::optional<int64_t> input = example_size(inference, field.input);
    const std::optional<int64_t> output = example_size(inference, {value, field.axis});
    if (input && output) axes.push_back({field, *input, *output});
  }
  std::sort(axes.begin(), axes.end(),
            [](const FieldAxis& a, const FieldAxis& b) { return a.field.input < b.field.input; });
  if (axes.size() > 2) axes.erase(axes.begin(), axes.end() - 2);
  return axes;
}

Figure field_figure(std::span<const FieldAxis> axes, double width, const Palette& palette,
                    std::optional<Point> pointer) {
  const bool flat = axes.size() == 1;
  const FieldAxis down = flat ? FieldAxis{} : axes.front();
  const FieldAxis& across = axes.back();
  const double side = std::min(kLargestPlane, std::floor((width - kPlaneGap) * 0.58));
  Plane input(down.input, across.input, side);
  Plane output(down.output, across.output, std::floor(side * 0.62));
  input.rect.x = 0.5;
  output.rect.x = side + kPlaneGap;
  output.rect.y += std::max(0.0, std::floor((input.rect.height - output.rect.height) / 2));

  int64_t row = down.output / 2;
  int64_t column = across.output / 2;
  if (pointer && output.rect.contains(*pointer)) {
    row = static_cast<int64_t>(output.position_of(*pointer).y);
    column = static_cast<int64_t>(output.position_of(*pointer).x);
  } else if (pointer && input.rect.contains(*pointer)) {
    row = down.element_over(input.position_of(*pointer).y);
    column = across.element_over(input.position_of(*pointer).x);
  }

  Figure figure{.output = output.rect};
  DisplayList& list = figure.list;
  list.bounds = {0, 0, width, std::max(input.rect.bottom(), output.rect.bottom()) + 2};
  const auto sizes = [&](const Plane& plane) {
    return flat ? std::to_string(plane.columns) : fmt::format("{}×{}", plane.rows, plane.columns);
  };
  input.paint(list, palette, "model input " + sizes(input));
  output.paint(list, palette, "here " + sizes(output));
  const auto rows = down.seen_by(row);
  const auto columns = across.seen_by(column);
  const Rect seen = input.elements(rows, columns);
  const Rect element = output.elements({row, row}, {column, column});
  list.add(
      Polygon{{{seen.right(), seen.y}, element.origin(), {element.x, element.bottom()}, {seen.right(), seen.bottom()}},
              faded(palette.accent, 0.1)});
  list.add(Box{seen, faded(palette.accent, 0.3), {palette.accent, 1.2}});
  list.add(Box{element, palette.accent, {palette.accent}});
  figure.caption =
      flat ? fmt::format("Element {} sees elements {} to {} of the input.", column, columns.first, columns.second)
           : fmt::format("Element [{}, {}] sees rows {} to {} and columns {} to {} of the input.", row, column,
                         rows.first, rows.second, columns.first, columns.second);
  return figure;
}

}  // namespace shapescope::figures
