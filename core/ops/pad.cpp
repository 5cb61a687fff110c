#include <numeric>

#include "core/ops/derivation.h"
#include "core/ops/slice.h"

namespace shapescope {
namespace {

void add_padded_axis(Derivation& why, Output& out, At source, const Scalar& before, const Scalar& after,
                     const Pad& op) {
  const Dim& size = why.size(source);
  if (before.integer() == 0 && after.integer() == 0) {
    out.keep(0, source.axis);
    return;
  }
  if (!before.whole() || !after.whole()) {
    out.add(why.data_size()).from(source, LinkKind::kSizeOnly).because("depends on the data");
    return;
  }
  const Dim first = *before.whole();
  const Dim last = *after.whole();
  const Dim padded = size + first + last;
  why.require(source, at_least(padded, 0), "cropping {} and {} takes more than the {} cells of axis {} of {}", -first,
              -last, size, source.axis, why.shape(0));
  if (op.mirrors_once && (op.mode == "reflect" || op.mode == "symmetric")) {
    const Dim most = size + min(first, 0) + min(last, 0) - (op.mode == "reflect" ? 1 : 0);
    const Dim widest = max(first, last);
    why.require(source, either(at_most(widest, most), at_most(widest, 0)),
                "it mirrors {} cells, but axis {} of {} has only {} to mirror", widest, source.axis, why.shape(0),
                most);
  }
  out.add(padded).through(source,
                          {.pad_before = first.constant().value_or(0), .pad_after = last.constant().value_or(0)});
  out.formula("b + n + a", {{"b", first, "cells before"}, {"n", size, "input size"}, {"a", last, "cells after"}});
}

}  // namespace

void Pad::infer(Derivation& why) const {
  why.not_a_weight(2);
  if (why.given(amounts) && !why.try_scalars(amounts)) return why.unknown_sizes(0, why.shape(0).size());
  const Scalars listed = why.scalars(amounts, "amounts");
  const size_t count = listed.size() / 2;
  const size_t rank = (why.input(0).shape || why.given(axes) ? why.shape(0) : why.shape(0, count)).size();
  std::vector<size_t> padded(rank);
  std::iota(padded.begin(), padded.end(), 0);
  if (why.given(axes)) {
    if (!why.try_integers(axes)) return why.unknown_sizes(0, rank);
    padded = why.axes(why.integers(axes, "axes"), rank);
  }
  if (listed.size() != 2 * padded.size())
    why.fail("there are {} amounts, but {} axes of {} need two each", listed.size(), padded.size(), why.shape(0));
  Output out = why.output();
  for (size_t axis = 0; axis < rank; ++axis) {
    const size_t i = std::ranges::find(padded, axis) - padded.begin();
    if (i == count) {
      out.keep(0, axis);
    } else {
      add_padded_axis(why, out, {0, axis}, listed[in_pairs ? 2 * i : i], listed[in_pairs ? 2 * i + 1 : count + i],
                      *this);
    }
  }
}

void Pad::fields(Fields& field) {
  field("amounts", amounts);
  if (axes.source != Argument::Source::kAbsent) field("axes", axes);
  field("mode", mode);
  if (mode == "constant") field("value", value);
}

}  // namespace shapescope
