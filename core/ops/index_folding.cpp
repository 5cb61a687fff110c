#include "core/ops/index_folding.h"

#include "core/ops/elements.h"
#include "core/ops/fold.h"

namespace shapescope {
namespace {

Binary combining(ScatterReduction reduction) {
  switch (reduction) {
    case ScatterReduction::kAdd:
      return Binary::kAdd;
    case ScatterReduction::kMul:
      return Binary::kMul;
    case ScatterReduction::kMin:
      return Binary::kMin;
    case ScatterReduction::kMax:
      return Binary::kMax;
    default:
      return Binary::kOther;
  }
}

bool data_and_indices_have_elements(const Derivation& why) { return why.input(0).elements && why.input(1).elements; }

// The index at `at`, counted from the start of the data's axis. Nothing unless it is a number inside that axis.
std::optional<int64_t> position_along(const Derivation& why, std::span<const int64_t> at, size_t axis) {
  const std::optional<int64_t> index = element_at(why.input(1), at).integer();
  const int64_t size = why.size({0, axis}).value();
  if (!index || *index < -size || *index >= size) return std::nullopt;
  return *index < 0 ? *index + size : *index;
}

// The place in the data that the leading axes of `at` address through the indices' last axis, then the rest of `at`.
std::optional<Integers> addressed_place(const Derivation& why, const Integers& at, size_t batch_axes) {
  const Shape& indices = why.shape(1);
  const auto rest = at.begin() + (std::ssize(indices) - 1);
  Integers place(at.begin(), at.begin() + static_cast<ptrdiff_t>(batch_axes));
  Integers coordinate(at.begin(), rest);
  for (coordinate.push_back(0); coordinate.back() < indices.back().value(); ++coordinate.back()) {
    const std::optional<int64_t> position = position_along(why, coordinate, place.size());
    if (!position) return std::nullopt;
    place.push_back(*position);
  }
  place.insert(place.end(), rest, at.end());
  return place;
}

std::optional<Integers> place_along(const Derivation& why, Integers at, size_t axis) {
  const std::optional<int64_t> position = position_along(why, at, axis);
  if (!position) return std::nullopt;
  at[axis] = *position;
  return at;
}

using Placing = std::function<std::optional<Integers>(const Integers& at)>;

void fold_reads(const Derivation& why, Output& out, const Placing& place_of) {
  if (!data_and_indices_have_elements(why)) return;
  fold_elements(out, [&](const Integers& at) {
    const std::optional<Integers> place = place_of(at);
    return place ? element_at(why.input(0), *place) : Scalar();
  });
}

void fold_writes(const Derivation& why, Output& out, const OpenKind<ScatterReduction>& reduction,
                 const Placing& place_of) {
  if (!data_and_indices_have_elements(why) || !why.input(2).elements) return;
  const Tensor& data = why.input(0);
  Scalars elements = *data.elements;
  const Integers sizes = constant_sizes(why.shape(2)).value_or(Integers());
  Integers at(sizes.size());
  for (const Scalar& update : *why.input(2).elements) {
    const std::optional<Integers> place = place_of(at);
    if (!place) return;
    int64_t offset = 0;
    for (size_t axis = 0; axis < place->size(); ++axis) offset = offset * why.size({0, axis}).value() + (*place)[axis];
    if (offset >= std::ssize(elements)) return;
    elements[offset] = reduction == ScatterReduction::kNone
                           ? update
                           : fold_binary(combining(reduction.kind()), elements[offset], update, data.type);
    next_index(at, sizes);
  }
  out.set_elements(std::move(elements));
}

}  // namespace

void fold_gather(Derivation& why, Output& out, size_t axis, size_t batch_axes) {
  fold_reads(why, out, [&](const Integers& at) -> std::optional<Integers> {
    const auto first = at.begin() + static_cast<ptrdiff_t>(axis);
    const auto rest = first + static_cast<ptrdiff_t>(why.shape(1).size() - batch_axes);
    Integers chosen(at.begin(), at.begin() + static_cast<ptrdiff_t>(batch_axes));
    chosen.insert(chosen.end(), first, rest);
    const std::optional<int64_t> position = position_along(why, chosen, axis);
    if (!position) return std::nullopt;
    Integers place(at.begin(), first);
    place.push_back(*position);
    place.insert(place.end(), rest, at.end());
    return place;
  });
}

void fold_gather_elements(Derivation& why, Output& out, size_t axis) {
  fold_reads(why, out, [&](const Integers& at) { return place_along(why, at, axis); });
}

void fold_gather_nd(Derivation& why, Output& out, size_t batch_axes) {
  fold_reads(why, out, [&](const Integers& at) { return addressed_place(why, at, batch_axes); });
}

void fold_scatter_elements(Derivation& why, Output& out, size_t axis, const OpenKind<ScatterReduction>& reduction) {
  fold_writes(why, out, reduction, [&](const Integers& at) { return place_along(why, at, axis); });
}

void fold_scatter_nd(Derivation& why, Output& out, const OpenKind<ScatterReduction>& reduction) {
  fold_writes(why, out, reduction, [&](const Integers& at) { return addressed_place(why, at, 0); });
}

}  // namespace shapescope
