#include "core/diff/arrangement.h"

#include <numeric>

#include "core/support/text.h"

namespace shapescope::diff {
namespace {

bool continues(const Strand& outer, const Strand& inner) {
  return outer.axis == inner.axis && outer.stride == inner.stride * inner.size;
}

// Cells that no strands describe get a name of their own, which the same strands give again.
Strands scrambled(const Strands& strands) {
  Strand whole;
  for (const Strand& strand : strands) {
    whole.axis = mix(mix(mix(whole.axis, strand.axis), strand.stride), strand.size);
    whole.size *= strand.size;
  }
  return {whole};
}

std::optional<Arrangement> cut_into(Strands rest, const Integers& sizes) {
  Arrangement result;
  for (const int64_t size : sizes) {
    std::optional<Strands> taken = take_outer(rest, size);
    if (!taken) return std::nullopt;
    result.axes.push_back({*std::move(taken)});
  }
  return result;
}

}  // namespace

uint64_t mix(uint64_t seed, uint64_t value) {
  const uint64_t spread = (seed * 0x9e3779b97f4a7c15U + value + 1) * 0xd6e8feb86659fd93U;
  return spread ^ (spread >> 32);
}

bool lies_outside(const Strand& a, const Strand& b) {
  return std::pair(a.axis, b.stride) < std::pair(b.axis, a.stride);
}

Integers all_axes(size_t count) {
  Integers axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Integers sorting_order(const Integers& list) {
  Integers order = all_axes(list.size());
  std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(list[i], i); });
  return order;
}

Strands whole_axis(uint64_t name, int64_t size, std::string_view noun) {
  return size == 1 ? Strands{} : Strands{{name, 1, size, noun}};
}

Strands merged(const Strands& strands) {
  Strands result;
  for (const Strand& strand : strands) {
    if (result.empty() || !continues(result.back(), strand)) {
      result.push_back(strand);
    } else {
      result.back().stride = strand.stride;
      result.back().size *= strand.size;
    }
  }
  return result;
}

Strands as_set(Strands strands) {
  std::ranges::sort(strands, lies_outside);
  return merged(strands);
}

Strands strands_of(const Arrangement& arrangement, const Integers& axes) {
  Strands strands;
  for (const int64_t axis : axes)
    strands.insert(strands.end(), arrangement.axes[axis].strands.begin(), arrangement.axes[axis].strands.end());
  return merged(strands);
}

Strands strands_of(const Arrangement& arrangement) {
  return strands_of(arrangement, all_axes(arrangement.axes.size()));
}

std::optional<Strands> take_outer(Strands& rest, int64_t size) {
  Strands taken;
  while (size > 1) {
    if (rest.empty()) return std::nullopt;
    Strand& next = rest.front();
    const int64_t count = std::min(size, next.size);
    if (size % count != 0 || next.size % count != 0) return std::nullopt;
    next.size /= count;
    taken.push_back({next.axis, next.stride * next.size, count, next.noun});
    if (next.size == 1) rest.erase(rest.begin());
    size /= count;
  }
  return taken;
}

Arrangement permuted(const Arrangement& arrangement, const Integers& order, LayerId layer) {
  Arrangement result{.moved_by = layer};
  for (const int64_t axis : order) result.axes.push_back(arrangement.axes[axis]);
  return result;
}

Arrangement regrouped(const Arrangement& arrangement, const Integers& sizes, LayerId layer) {
  const Strands strands = arrangement.scrambled.empty() ? strands_of(arrangement) : arrangement.scrambled;
  std::optional<Arrangement> result = cut_into(strands, sizes);
  if (!result) {
    result = cut_into(scrambled(strands), sizes).value_or(Arrangement{std::vector<ArrangedAxis>(sizes.size())});
    result->scrambled = strands;
  }
  result->moved_by = arrangement.moved_by;
  for (ArrangedAxis& axis : result->axes) {
    const auto before = std::ranges::find(arrangement.axes, axis.strands, &ArrangedAxis::strands);
    axis.regrouped_by = before == arrangement.axes.end() ? layer : before->regrouped_by;
  }
  return *std::move(result);
}

Strands meeting(const std::vector<std::pair<Strands, Strands>>& axes) {
  std::vector<std::pair<Strand, Strand>> pairs;
  for (auto [left, right] : axes) {
    while (!left.empty() && !right.empty()) {
      const int64_t size = std::min(left.front().size, right.front().size);
      if (std::max(left.front().size, right.front().size) % size != 0) {
        pairs.emplace_back(scrambled(left)[0], scrambled(right)[0]);
        break;
      }
      pairs.emplace_back(take_outer(left, size)->front(), take_outer(right, size)->front());
    }
  }
  std::ranges::sort(pairs, lies_outside, &std::pair<Strand, Strand>::first);
  Strands result;
  for (const auto& [left, right] : pairs) {
    const size_t end = result.size();
    if (end > 0 && continues(result[end - 2], left) && continues(result[end - 1], right)) {
      result[end - 2] = merged({result[end - 2], left})[0];
      result[end - 1] = merged({result[end - 1], right})[0];
    } else {
      result.insert(result.end(), {left, right});
    }
  }
  return result;
}

std::string in_words(const Strands& strands) {
  std::vector<std::string> parts;
  for (const Strand& strand : strands) {
    const std::string apart = strand.stride > 1 ? fmt::format(" ({} apart)", strand.stride) : "";
    parts.push_back(fmt::format("{} {}{}", strand.size, strand.noun.empty() ? "cells" : strand.noun, apart));
  }
  return parts.empty() ? "an axis of size 1" : join(parts, " × ");
}

std::vector<Integers> usual_orders(size_t rank) {
  std::vector<Integers> orders{all_axes(rank)};
  const auto offer = [&](const Integers& order) {
    if (std::ranges::count(orders, order) == 0) orders.push_back(order);
  };
  // The channels come after no, one or two leading axes, or last.
  for (const size_t leading : {1, 0, 2}) {
    // Two leading axes are a batch of videos, or else the rows and columns of an image would change places.
    if (leading + (leading == 2 ? 2 : 1) >= rank) continue;
    Integers order = all_axes(rank);
    const auto channels = order.begin() + static_cast<ptrdiff_t>(leading);
    std::rotate(channels, channels + 1, order.end());
    offer(order);
    order = all_axes(rank);
    std::rotate(order.begin() + static_cast<ptrdiff_t>(leading), order.end() - 1, order.end());
    offer(order);
  }
  if (rank >= 3) {
    Integers time_first = all_axes(rank);
    std::swap(time_first[0], time_first[1]);
    offer(time_first);
  }
  return orders;
}

}  // namespace shapescope::diff
