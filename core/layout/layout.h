#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/element_type.h"

namespace shapescope {

// A named way to order a tensor's elements in memory. Every layout is a row-major array.
struct Layout {
  enum class Family : uint8_t { kPlain, kAscend, kBlocked };

  std::string_view name;
  Family family;
  // The stored axes, slowest first. "C" is a whole axis, "C1" counts its blocks, "C0" is the place in a block, "C+" is
  // the axis padded to whole blocks, and "*" fuses parts into one axis. "..." is every axis not named, and R and K
  // are the last two axes as given.
  std::string_view recipe;
  std::string_view summary;
  // The axis whose blocks fill the vector lanes. Any other split axis has blocks of 16.
  char lane_axis = 'C';
  // 0 where the element type decides.
  int64_t lanes = 0;

  bool is_plain() const { return family == Family::kPlain; }
  // How many of N, C, D, H and W it arranges: 4 or 5, or 0 if it takes any axes.
  size_t named_rank() const;
};

std::span<const Layout> all_layouts();

// In any letter case. Throws Error, which lists the layouts.
const Layout& find_layout(std::string_view name);

// The element types that have a defined block size.
std::span<const ElementType> layout_types();

// Why `to` cannot hold a tensor of this type that is given in the order of `from`; nothing if it can.
std::optional<std::string> layout_obstacle(const Layout& from, const Layout& to, ElementType type);

// One digit of an element's offset, taken from one axis of the logical tensor.
struct AxisPart {
  enum class Cut : uint8_t { kWhole, kBlock, kWithinBlock, kPadded };

  // Equal to the tensor's rank for the row axis that a vector lacks, which has size 1.
  size_t axis = 0;
  Cut cut = Cut::kWhole;
  int64_t block = 1;
  std::string name;  // as a size: "C1"

  // `Size` is an integer or a symbolic one.
  template <typename Size, typename CeilDiv>
  Size size_for(const Size& length, CeilDiv ceil_div) const {
    if (cut == Cut::kWhole) return length;
    if (cut == Cut::kWithinBlock) return Size(block);
    return cut == Cut::kBlock ? ceil_div(length, block) : ceil_div(length, block) * block;
  }
  int64_t coordinate_of(int64_t position) const;
};

// The parts that are fused into one axis of the stored array, slowest first.
using StoredAxis = std::vector<AxisPart>;

// "C1*H*W".
std::string name_of(const StoredAxis& axis);

// What the axes of a tensor in the plain layout `from` are called on the way to `to`: "N", "C"... or "A0", "A1"...
std::vector<std::string> logical_axis_names(const Layout& from, const Layout& to, size_t rank);

// How `to` cuts and orders the axes of such a tensor. The two layouts and the rank must fit each other.
std::vector<StoredAxis> arrange_axes(const Layout& from, const Layout& to, size_t rank, ElementType type);

}  // namespace shapescope
