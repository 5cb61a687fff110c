#include "core/figures/scene/band_index.h"

namespace shapescope::figures {
namespace {

constexpr double kBandHeight = 1024;

size_t band_at(double y) { return static_cast<size_t>(std::max(y, 0.0) / kBandHeight); }

}  // namespace

void BandIndex::add(const Rect& rect) {
  bands_.resize(std::max(bands_.size(), band_at(rect.bottom()) + 1));
  for (size_t band = band_at(rect.y); band <= band_at(rect.bottom()); ++band) {
    bands_[band].push_back(static_cast<int>(rects_.size()));
  }
  rects_.push_back(rect);
}

std::vector<int> BandIndex::touching(const Rect& area) const {
  std::vector<int> found;
  const size_t first = band_at(area.y);
  for (size_t band = first; band <= band_at(area.bottom()) && band < bands_.size(); ++band) {
    for (const int index : bands_[band]) {
      const bool met_before = band > first && band_at(rects_[index].y) < band;
      if (!met_before && rects_[index].touches(area)) found.push_back(index);
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace shapescope::figures
