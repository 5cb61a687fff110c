#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/figures/drawing.h"
#include "core/layout/placement.h"

namespace shapescope::figures {

// A tensor's memory as a picture that reads like a page: its two fastest axes make a tile, and the tiles follow each
// other in rows. Lengths are in elements, one for each place in memory. Nothing in it grows with the tensor.
class MemoryMap {
 public:
  // The tiles along one direction of the picture.
  struct Ruler {
    struct Hit {
      int64_t tile;
      int64_t element;
      bool operator==(const Hit&) const = default;
    };

    int64_t tiles = 1;
    int64_t elements = 1;  // in a tile
    double gap = 0;        // before each tile

    double pitch() const { return static_cast<double>(elements) + gap; }
    double length() const { return static_cast<double>(tiles) * pitch() + gap; }
    double start_of(Hit hit) const {
      return static_cast<double>(hit.tile) * pitch() + gap + static_cast<double>(hit.element);
    }
    // Nothing in a gap or outside.
    std::optional<Hit> hit_at(double position) const;
    // Every element that lies at least partly between two positions.
    std::vector<Hit> hits_between(double from, double to) const;
  };

  // Wraps the tiles to fill a pane of this width over height. `axis_names` may replace those of the logical axes.
  MemoryMap(const Placement& placement, double aspect, std::span<const std::string> axis_names = {});

  const Ruler& across() const { return across_; }
  const Ruler& down() const { return down_; }
  Point size() const { return {across_.length(), down_.length()}; }

  // The fewest pixels for each element at which the inside of a tile can still be made out.
  double legible_zoom() const;

  // Nothing past the end of memory.
  std::optional<int64_t> offset_at(Ruler::Hit column, Ruler::Hit row) const;
  std::optional<int64_t> offset_at(Point point) const;
  Point corner_of(int64_t offset) const;

  // Of the tile that holds the offset: "c1=0 h=2". Empty if there is only one tile.
  std::string caption_at(int64_t offset) const;
  // "A tile for each c1, h; in it c0 across, w down".
  std::string reading_guide() const;

 private:
  void wrap_tiles(double aspect);

  std::vector<Placement::Digit> tile_digits_;     // those that tell the tiles apart
  std::vector<Placement::Digit> element_digits_;  // at most two
  int64_t elements_;
  int64_t tile_size_ = 1;
  Ruler across_;
  Ruler down_;
};

}  // namespace shapescope::figures
