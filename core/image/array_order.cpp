#include "core/image/array_order.h"

#include <algorithm>

#include "core/support/text.h"

namespace shapescope {

std::string meaning_of_shape(std::span<const int64_t> sizes, ChannelOrder order) {
  sizes = sizes.last(3);
  const bool first = order == ChannelOrder::kFirst;
  const auto sides = first ? sizes.last(2) : sizes.first(2);
  return fmt::format("{}×{} pixels with {}", sides[1], sides[0], counted(first ? sizes[0] : sizes[2], "channel"));
}

std::optional<ChannelOrder> likely_channel_order(std::span<const int64_t> sizes) {
  constexpr int64_t kMostColours = 4;
  constexpr int64_t kMostBands = 16;
  sizes = sizes.last(3);
  const int64_t first = sizes[0];
  const int64_t middle = sizes[1];
  const int64_t last = sizes[2];
  // A tiny square may be the sides of a feature map, as in (512, 4, 4) or (1, 1, 1280).
  if (last <= kMostColours) {
    const bool square_if_first = middle == last && first != middle;
    // (3, 5, 4) is as good an RGB image as an RGBA one. Thin images of other heights go by NumPy's custom.
    if (square_if_first || first == 3) return std::nullopt;
    return ChannelOrder::kLast;
  }
  if (first <= kMostColours) return first == middle ? std::nullopt : std::optional(ChannelOrder::kFirst);
  // The bands of a multispectral image are few beside its sides.
  if (last <= kMostBands && 4 * last <= std::min(first, middle)) return ChannelOrder::kLast;
  if (first <= kMostBands && 4 * first <= std::min(middle, last)) return ChannelOrder::kFirst;
  return std::nullopt;
}

}  // namespace shapescope
