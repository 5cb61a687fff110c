#include "core/figures/memory_map/memory_map.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/support/text.h"

namespace shapescope::figures {
namespace {

constexpr int64_t kShortestWrappedRow = 16;
// How much smaller the elements may get so that each row of tiles starts a new group.
constexpr double kAlignmentBonus = 1.35;

int64_t rows_needed(int64_t count, int64_t per_row) { return (count + per_row - 1) / per_row; }

std::string coordinate_name(const Placement::Digit& digit) { return lower_case(digit.part.name); }

}  // namespace

std::optional<MemoryMap::Ruler::Hit> MemoryMap::Ruler::hit_at(double position) const {
  const double tile = std::floor(position / pitch());
  const double element = std::floor(position - tile * pitch() - gap);
  if (tile < 0 || tile >= static_cast<double>(tiles) || element < 0 || element >= static_cast<double>(elements))
    return std::nullopt;
  return Hit{static_cast<int64_t>(tile), static_cast<int64_t>(element)};
}

std::vector<MemoryMap::Ruler::Hit> MemoryMap::Ruler::hits_between(double from, double to) const {
  std::vector<Hit> hits;
  for (double position = from; position < to + 1; position += 0.5) {
    const std::optional<Hit> hit = hit_at(position);
    if (hit && start_of(*hit) < to && (hits.empty() || hits.back() != *hit)) hits.push_back(*hit);
  }
  return hits;
}

MemoryMap::MemoryMap(const Placement& placement, double aspect, std::span<const std::string> axis_names)
    : elements_(placement.elements()) {
  for (Placement::Digit digit : placement.digits()) {
    if (digit.part.cut == AxisPart::Cut::kWhole && !axis_names.empty()) digit.part.name = axis_names[digit.part.axis];
    if (digit.size > 1) tile_digits_.push_back(digit);
  }
  while (!tile_digits_.empty() && element_digits_.size() < 2) {
    element_digits_.insert(element_digits_.begin(), tile_digits_.back());
    tile_size_ *= tile_digits_.back().size;
    tile_digits_.pop_back();
  }
  const auto square = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::sqrt(tile_size_))));
  across_.elements = element_digits_.size() == 2 ? element_digits_[1].size
                                                 : std::min(tile_size_, std::max(square, kShortestWrappedRow));
  down_.elements = rows_needed(tile_size_, across_.elements);
  across_.gap = std::max(0.8, 0.07 * static_cast<double>(across_.elements));
  // A caption goes above each tile.
  down_.gap = std::max(1.2, 0.1 * static_cast<double>(std::min(down_.elements, 5 * across_.elements)));
  wrap_tiles(aspect);
}

void MemoryMap::wrap_tiles(double aspect) {
  const int64_t count = elements_ / tile_size_;
  const int64_t group = tile_digits_.empty() ? 1 : tile_digits_.back().size;
  const auto merit = [&](int64_t per_row) {
    across_.tiles = per_row;
    down_.tiles = rows_needed(count, per_row);
    const bool aligned = per_row % group == 0 || group % per_row == 0;
    return std::min(aspect / across_.length(), 1 / down_.length()) * (aligned ? kAlignmentBonus : 1);
  };
  const auto ideal =
      static_cast<int64_t>(std::sqrt(static_cast<double>(count) * aspect * down_.pitch() / across_.pitch()));
  constexpr int64_t kTried = 32;
  int64_t best = 1;
  for (int64_t tried = ideal - kTried; tried <= ideal + kTried; ++tried) {
    const int64_t per_row = std::clamp<int64_t>(tried, 1, count);
    if (const double to_beat = merit(best); merit(per_row) > to_beat) best = per_row;
  }
  across_.tiles = best;
  down_.tiles = rows_needed(count, best);
}

double MemoryMap::legible_zoom() const {
  // A short side is a block or a few channels, whose elements each matter; a long one is a smooth plane.
  constexpr double kLongestDetailedSide = 32;
  return 3 * std::min(1.0, kLongestDetailedSide / static_cast<double>(std::min(across_.elements, down_.elements)));
}

std::optional<int64_t> MemoryMap::offset_at(Ruler::Hit column, Ruler::Hit row) const {
  const int64_t within = row.element * across_.elements + column.element;
  const int64_t offset = (row.tile * across_.tiles + column.tile) * tile_size_ + within;
  return within < tile_size_ && offset < elements_ ? std::optional(offset) : std::nullopt;
}

std::optional<int64_t> MemoryMap::offset_at(Point point) const {
  const std::optional<Ruler::Hit> column = across_.hit_at(point.x);
  const std::optional<Ruler::Hit> row = down_.hit_at(point.y);
  return column && row ? offset_at(*column, *row) : std::nullopt;
}

Point MemoryMap::corner_of(int64_t offset) const {
  const int64_t tile = offset / tile_size_;
  const int64_t within = offset % tile_size_;
  return {across_.start_of({tile % across_.tiles, within % across_.elements}),
          down_.start_of({tile / across_.tiles, within / across_.elements})};
}

std::string MemoryMap::caption_at(int64_t offset) const {
  std::vector<std::string> parts;
  parts.reserve(tile_digits_.size());
  for (const Placement::Digit& digit : tile_digits_) {
    parts.push_back(fmt::format("{}={}", coordinate_name(digit), offset / digit.stride % digit.size));
  }
  return join(parts, " ");
}

std::string MemoryMap::reading_guide() const {
  if (element_digits_.empty()) return "One element";
  if (element_digits_.size() == 1) return fmt::format("{} runs along the rows", coordinate_name(element_digits_[0]));
  std::vector<std::string> names;
  names.reserve(tile_digits_.size());
  for (const Placement::Digit& digit : tile_digits_) names.push_back(coordinate_name(digit));
  return fmt::format("{}{} across, {} down", names.empty() ? "" : "A tile for each " + join(names, ", ") + "; in it ",
                     coordinate_name(element_digits_[1]), coordinate_name(element_digits_[0]));
}

}  // namespace shapescope::figures
