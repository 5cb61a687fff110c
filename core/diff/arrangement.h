#pragma once

#include "core/graph/model.h"

// Where the elements of a tensor lie, in terms that both models share. Two paired layers give their new axes the same
// names; transposes and reshapes then only move and regroup those, so it does not matter how they are spelled.
namespace shapescope::diff {

// `size` elements of the named axis, `stride` apart.
struct AxisFactor {
  uint64_t axis = 0;
  int64_t stride = 1;
  int64_t size = 1;
  std::string_view noun;  // "rows"; may be empty

  friend bool operator==(const AxisFactor& a, const AxisFactor& b) {
    return a.axis == b.axis && a.stride == b.stride && a.size == b.size;
  }
};

// The outermost first. An axis of size 1 has none.
using AxisFactors = std::vector<AxisFactor>;

struct ArrangedAxis {
  AxisFactors factors;
  LayerId regrouped_by = kNoLayer;  // the last reshape that split or merged it
};

struct Arrangement {
  std::vector<ArrangedAxis> axes;
  AxisFactors scrambled;        // what a reshape cut unevenly; the next reshape starts from it again
  LayerId moved_by = kNoLayer;  // the last transpose since the layer that made the tensor
};

uint64_t mix(uint64_t seed, uint64_t value);

// 0, 1, ... count - 1.
Integers all_axes(size_t count);

inline int64_t counted_from_front(int64_t axis, size_t rank) {
  return axis < 0 ? axis + static_cast<int64_t>(rank) : axis;
}

// The positions of the entries from the least to the greatest; equal ones stay in order.
Integers sorting_order(const Integers& list);

AxisFactors whole_axis(uint64_t name, int64_t size, std::string_view noun = "");

// By name, and within one axis the widest stride first.
bool lies_outside(const AxisFactor& a, const AxisFactor& b);

// With neighbours that continue each other merged.
AxisFactors merged(const AxisFactors& factors);
// The same elements, whatever their order.
AxisFactors as_set(AxisFactors factors);
AxisFactors factors_of(const Arrangement& arrangement, const Integers& axes);
AxisFactors factors_of(const Arrangement& arrangement);

// Removes the outermost `size` elements from `rest`. Nothing if that cuts a factor unevenly.
std::optional<AxisFactors> take_outer(AxisFactors& rest, int64_t size);

Arrangement permuted(const Arrangement& arrangement, const Integers& order, LayerId layer);
Arrangement regrouped(const Arrangement& arrangement, const Integers& sizes, LayerId layer);

// Which elements of one tensor meet which of another along the given pairs of axes, in a form that can be compared.
AxisFactors meeting(const std::vector<std::pair<AxisFactors, AxisFactors>>& axes);

// "8 channels × 4 rows × 4 columns".
std::string in_words(const AxisFactors& factors);

// The orders that an input's axes are commonly given in, the plain one first.
std::vector<Integers> usual_orders(size_t rank);

}  // namespace shapescope::diff
