#include <fmt/format.h>

#include <cmath>

#include "core/figures/diagrams/diagram.h"
#include "core/support/text.h"

namespace shapescope::figures {
namespace {

constexpr double kTitleHeight = 18;
constexpr double kFigureText = 10.5;
constexpr double kSheetGap = 7;
constexpr double kGridGap = 16;
constexpr double kArrowRoom = 30;
constexpr double kLargestElement = 22;
constexpr double kLargestPlainElement = 16;
constexpr double kLeastNumberedElement = 15;
constexpr double kLeastPlainElement = 10;
constexpr int64_t kLongestNumberedRow = 16;

// The last two axes are rows and columns; each index of the others is a sheet.
struct PlacedGrid {
  const ElementGrid* grid = nullptr;
  std::string title;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t sheets_across = 1;
  double element = 0;
  Rect place;  // with the title

  PlacedGrid(const ElementGrid& elements, const std::string& name, bool numbered) : grid(&elements) {
    const size_t rank = elements.sizes.size();
    title = rank == 0 ? name : fmt::format("{} {}", name, fmt::join(elements.sizes, "×"));
    if (rank >= 1) columns = elements.extent(rank - 1);
    if (rank >= 2) rows = elements.extent(rank - 2);
    if (numbered && rows == 1 && columns > kLongestNumberedRow) columns = kLongestNumberedRow * 3 / 4;
  }

  // Returns whether all sheets fit side by side.
  bool size_for(double element_size, double width) {
    element = element_size;
    const int64_t sheets = (grid->count_elements() + rows * columns - 1) / (rows * columns);
    sheets_across = std::clamp<int64_t>((width + kSheetGap) / (columns * element + kSheetGap), 1, sheets);
    const int64_t lines = (sheets + sheets_across - 1) / sheets_across;
    sheets_across = (sheets + lines - 1) / lines;
    place.width = std::max(sheets_across * (columns * element + kSheetGap) - kSheetGap,
                           std::min(text_width(title, kFigureText), width));
    place.height = kTitleHeight + lines * (rows * element + kSheetGap) - kSheetGap;
    return lines == 1;
  }

  Rect rect_of(int index) const {
    const int64_t sheet = index / (rows * columns);
    const int64_t line = sheet / sheets_across;
    const int64_t row = index / columns % rows;
    return {place.x + sheet % sheets_across * (columns * element + kSheetGap) + index % columns * element,
            place.y + kTitleHeight + line * (rows * element + kSheetGap) + row * element, element, element};
  }
};

class FigureMaker {
 public:
  FigureMaker(const Diagram& diagram, double width, const Palette& palette)
      : diagram_(diagram), map_(diagram.map), palette_(palette), width_(width) {
    for (size_t input = 0; input < map_.inputs.size(); ++input) {
      grids_.emplace_back(map_.inputs[input], diagram.names[input], map_.copies);
    }
    grids_.emplace_back(map_.output, "output", map_.copies);
    for (const PlacedGrid& placed : grids_) {
      lit_.emplace_back(placed.grid->count_elements());
      read_.emplace_back(placed.grid->count_elements());
    }
    for (const auto& sources : map_.sources) {
      for (const InputElement source : sources) read_[source.input][source.element] = true;
    }
  }

  Figure make(std::optional<Point> pointer) {
    if (!place_side_by_side()) place_stacked();
    light(element_under(pointer));
    for (size_t grid = 0; grid < grids_.size(); ++grid) paint_grid(static_cast<int>(grid));
    figure_.output = grids_.back().rect_of(0).joined(grids_.back().rect_of(map_.output.count_elements() - 1));
    figure_.list.bounds = {0, 0, width_, paint_legend(bottom_ + 6)};
    return std::move(figure_);
  }

 private:
  int output_grid() const { return static_cast<int>(map_.inputs.size()); }

  void paint_arrow(Point from, Point to) {
    figure_.list.add(Line{{from, to + (from - to) * 0.3}, {palette_.edge, 1.4}});
    figure_.list.add(arrowhead(from, to, 7, palette_.edge));
  }

  bool place_side_by_side() {
    for (double element = map_.copies ? kLargestElement : kLargestPlainElement;
         element >= (map_.copies ? kLeastNumberedElement : kLeastPlainElement); --element) {
      double x = 0;
      bool fits = true;
      for (PlacedGrid& placed : grids_) {
        fits = placed.size_for(element, width_) && fits;
        placed.place.x = &placed == &grids_.back() ? x - kGridGap + kArrowRoom : x;
        x = placed.place.right() + kGridGap;
      }
      if (!fits || grids_.back().place.right() > width_) continue;
      for (const PlacedGrid& placed : grids_) bottom_ = std::max(bottom_, placed.place.height);
      for (PlacedGrid& placed : grids_) placed.place.y = std::floor((bottom_ - placed.place.height) / 2);
      const Point tip{grids_.back().place.x - 6, (bottom_ + kTitleHeight) / 2};
      paint_arrow(tip - Point{kArrowRoom - 12, 0}, tip);
      return true;
    }
    return false;
  }

  void place_stacked() {
    double element = map_.copies ? kLeastNumberedElement + 2 : kLeastPlainElement + 3;
    for (const PlacedGrid& placed : grids_) element = std::min(element, std::floor(width_ / placed.columns));
    Point pen;
    for (PlacedGrid& placed : grids_) {
      placed.size_for(element, width_);
      if (&placed == &grids_.back()) {
        paint_arrow({20, bottom_ + 5}, {20, bottom_ + kArrowRoom - 7});
        pen = {0, bottom_ + kArrowRoom - 6};
      } else if (pen.x > 0 && pen.x + placed.place.width > width_) {
        pen = {0, bottom_ + kSheetGap};
      }
      placed.place = placed.place.moved(pen - placed.place.origin());
      pen.x = placed.place.right() + kGridGap;
      bottom_ = std::max(bottom_, placed.place.bottom());
    }
  }

  // With `input` one past the last for an element of the output.
  InputElement element_under(std::optional<Point> pointer) const {
    for (int grid = 0; pointer && grid <= output_grid(); ++grid) {
      for (int element = 0; element < grids_[grid].grid->count_elements(); ++element) {
        if (grids_[grid].rect_of(element).contains(*pointer)) return {grid, element};
      }
    }
    return {output_grid(), map_.output.element_at(Sizes(map_.output.sizes.size()))};
  }

  // "input[-1..1, 0..2]": the smallest box around some elements of a grid.
  std::string extent_text(int grid, const std::vector<int>& elements) const {
    const ElementGrid& shape = *grids_[grid].grid;
    Sizes least = shape.index_of(elements.front());
    Sizes greatest = least;
    for (const int element : elements) {
      const Sizes index = shape.index_of(element);
      for (size_t axis = 0; axis < index.size(); ++axis) {
        least[axis] = std::min(least[axis], index[axis]);
        greatest[axis] = std::max(greatest[axis], index[axis]);
      }
    }
    std::vector<std::string> parts;
    size_t box = 1;
    for (size_t axis = 0; axis < least.size(); ++axis) {
      parts.push_back(least[axis] == greatest[axis] ? std::to_string(least[axis])
                                                    : fmt::format("{}..{}", least[axis], greatest[axis]));
      box *= greatest[axis] - least[axis] + 1;
    }
    return fmt::format("{}{}{}", box == elements.size() ? "" : fmt::format("{} elements of ", elements.size()),
                       grid == output_grid() ? "output" : diagram_.names[grid],
                       parts.empty() ? "" : "[" + join(parts, ", ") + "]");
  }

  void light(InputElement chosen) {
    std::vector<std::vector<int>> others(grids_.size());
    if (chosen.input == output_grid()) {
      for (const InputElement source : map_.sources[chosen.element]) others[source.input].push_back(source.element);
    } else {
      for (size_t element = 0; element < map_.sources.size(); ++element) {
        const std::vector<InputElement>& sources = map_.sources[element];
        if (std::find(sources.begin(), sources.end(), chosen) != sources.end())
          others.back().push_back(static_cast<int>(element));
      }
    }
    lit_[chosen.input][chosen.element] = true;
    std::vector<std::string> parts;
    for (int grid = 0; grid <= output_grid(); ++grid) {
      for (const int element : others[grid]) lit_[grid][element] = true;
      if (!others[grid].empty()) parts.push_back(extent_text(grid, others[grid]));
    }
    const bool is_output = chosen.input == output_grid();
    const bool padding = grids_[chosen.input].grid->is_padding(chosen.element);
    const std::string what = !parts.empty() ? (is_output ? diagram_.verb : "goes into") + " " + join(parts, " and ")
                             : is_output    ? (map_.copies ? "is the padding value" : "gets no input, only the bias")
                                            : "is never read";
    figure_.caption = fmt::format("{}{} {}.", extent_text(chosen.input, {chosen.element}),
                                  !padding    ? ""
                                  : is_output ? ", which is cut off,"
                                              : ", in the padding,",
                                  what);
  }

  // Where elements are only moved, each keeps a colour and a number, by its input or else by its sheet or row there.
  Color hue_of_source(InputElement source) const {
    static constexpr std::array kTurns{Hue::kConvolution, Hue::kActivation,    Hue::kPooling,
                                       Hue::kJoin,        Hue::kNormalization, Hue::kReshape};
    if (map_.inputs.size() > 1) return palette_.hue(kTurns[source.input % kTurns.size()]);
    if (!map_.copies) return palette_.hue(diagram_.hue);
    const PlacedGrid& placed = grids_[0];
    const int64_t sheet = placed.rows * placed.columns;
    return palette_.hue(
        kTurns[source.element / (placed.grid->count_elements() > sheet ? sheet : placed.columns) % kTurns.size()]);
  }

  void paint_grid(int grid) {
    const PlacedGrid& placed = grids_[grid];
    figure_.list.add(Text{placed.place.origin() + Point{0, 7}, shortened(placed.title, width_, kFigureText),
                          palette_.muted, kFigureText});
    for (int element = 0; element < placed.grid->count_elements(); ++element) {
      const Rect rect = placed.rect_of(element).grown(placed.element >= kLeastPlainElement ? -1 : -0.5);
      const bool is_output = grid == output_grid();
      const bool filled_in = is_output && map_.copies && map_.sources[element].empty();
      if (placed.grid->is_padding(element) || filled_in) {
        paint_padding(rect, lit_[grid][element]);
        (is_output && !filled_in ? has_rim_ : has_padding_) = true;
      } else if (!is_output && !read_[grid][element]) {
        paint_dropped(rect);
        has_dropped_ = true;
      } else {
        const InputElement source = !is_output    ? InputElement{grid, element}
                                    : map_.copies ? map_.sources[element].front()
                                                  : InputElement{};
        paint_element(rect, is_output && !map_.copies ? palette_.hue(diagram_.hue) : hue_of_source(source),
                      lit_[grid][element],
                      map_.copies && placed.element >= kLeastNumberedElement ? std::to_string(source.element) : "");
      }
    }
  }

  void paint_element(const Rect& rect, Color hue, bool lit, std::string number) {
    figure_.list.add(Box{.rect = rect, .fill = lit ? hue : mixed(palette_.surface, hue, 0.28), .radius = 2});
    if (number.empty()) return;
    figure_.list.add(Text{rect.center(), std::move(number), lit ? palette_.surface : palette_.text, 9,
                          lit ? Weight::kBold : Weight::kRegular, Align::kCenter});
  }

  void paint_padding(const Rect& rect, bool lit) {
    const Color hue = palette_.hue(diagram_.hue);
    figure_.list.add(Box{rect.grown(-0.5), lit ? faded(hue, 0.3) : Color{}, {lit ? hue : palette_.border}, 2});
    figure_.list.add(Box{.rect = Rect::around(rect.center(), 2, 2), .fill = lit ? hue : palette_.edge, .radius = 1});
  }

  void paint_dropped(const Rect& rect) {
    const Rect cross = rect.grown(-rect.width * 0.27);
    figure_.list.add(Box{.rect = rect, .fill = mixed(palette_.surface, palette_.warning, 0.14), .radius = 2});
    figure_.list.add(Line{{cross.origin(), {cross.right(), cross.bottom()}}, {palette_.warning}});
    figure_.list.add(Line{{{cross.right(), cross.y}, {cross.x, cross.bottom()}}, {palette_.warning}});
  }

  // Returns the figure's height.
  double paint_legend(double top) {
    Rect swatch{1, top + 2, 11, 11};
    const auto name = [&](const char* text) {
      figure_.list.add(Text{{swatch.right() + 5, swatch.center().y}, text, palette_.muted, kFigureText});
      swatch.x = swatch.right() + text_width(text, kFigureText) + kGridGap;
    };
    if (has_padding_ || has_rim_) {
      paint_padding(swatch, false);
      name(has_rim_ ? "cut off by the padding" : "padding");
    }
    if (has_dropped_) {
      paint_dropped(swatch);
      name("dropped");
    }
    return swatch.x > 1 ? swatch.bottom() + 2 : bottom_;
  }

  const Diagram& diagram_;
  const ElementMap& map_;
  const Palette& palette_;
  const double width_;
  std::vector<PlacedGrid> grids_;  // the inputs, then the output
  std::vector<std::vector<bool>> lit_;
  std::vector<std::vector<bool>> read_;
  double bottom_ = 0;
  bool has_padding_ = false;
  bool has_rim_ = false;
  bool has_dropped_ = false;
  Figure figure_;
};

}  // namespace

Figure figure_of(const Diagram& diagram, double width, const Palette& palette, std::optional<Point> pointer) {
  return FigureMaker(diagram, width, palette).make(pointer);
}

}  // namespace shapescope::figures
