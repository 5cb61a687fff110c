#include "core/ops/reduce.h"

#include <numeric>

#include "core/ops/elements.h"
#include "core/ops/fold.h"

namespace shapescope {
namespace {

// Nothing if the axes depend on the data.
std::optional<std::vector<bool>> reduced_axes(Derivation& why, const Reduce& op) {
  const size_t rank = why.shape(0).size();
  std::vector<bool> reduced(rank, true);
  if (op.family() == Family::kPooling) {
    why.shape_of_at_least(0, 3);
    reduced[0] = reduced[op.over == Reduce::Over::kSpaceChannelsFirst ? 1 : rank - 1] = false;
    for (size_t axis = 0; axis < rank; ++axis) {
      why.role({0, axis}, reduced[axis] ? AxisRole::kSpace : axis == 0 ? AxisRole::kBatch : AxisRole::kChannel);
    }
    return reduced;
  }
  const std::optional<Integers> listed = why.given(op.axes) ? why.try_integers(op.axes) : Integers();
  if (!listed) return std::nullopt;
  if (listed->empty() && op.over == Reduce::Over::kListedOrAll) return reduced;
  reduced.assign(rank, false);
  for (const int64_t axis : *listed) reduced[why.axis(axis, rank)] = true;
  return reduced;
}

void fold_reduction(Output& out, const Tensor& input, const Reduce& op, const std::vector<bool>& reduced) {
  const Binary pairwise = pairwise_function(op.function);
  const bool has_identity = pairwise == Binary::kAdd || pairwise == Binary::kMul;
  if (!has_identity && pairwise != Binary::kMin && pairwise != Binary::kMax && !gives_bool(pairwise)) return;
  Integers inner = *constant_sizes(*input.shape);
  for (size_t axis = 0; axis < inner.size(); ++axis) inner[axis] = reduced[axis] ? inner[axis] : 1;
  fold_elements(out, [&](const Integers& index) -> Scalar {
    if (input.elements->empty())
      return has_identity ? fold_cast(Dim(pairwise == Binary::kMul ? 1 : 0), input.type) : Scalar();
    std::optional<Scalar> result;
    Integers offset(inner.size());
    do {
      Integers at = offset;
      for (size_t axis = 0, kept = 0; axis < at.size(); ++axis) {
        if (op.keep_axes || !reduced[axis]) at[axis] += index[kept++];
      }
      result = result ? fold_binary(pairwise, *result, element_at(input, at), input.type) : element_at(input, at);
    } while (next_index(offset, inner));
    return *result;
  });
}

}  // namespace

void Reduce::infer(Derivation& why) const {
  const bool gives_index = is_one_of(function, {ReduceFunction::kArgMax, ReduceFunction::kArgMin});
  if (gives_index) why.set_type(0, ElementType::kInt64);
  Output out = why.output();
  if (!why.given(axes) && over == Over::kListedOrAll && !keep_axes && !why.input(0).shape) return;
  const size_t rank = why.shape(0).size();
  const std::optional<std::vector<bool>> reduced = reduced_axes(why, *this);
  if (!reduced) return why.unknown_sizes(0, keep_axes ? rank : rank - std::min(rank, why.scalars(axes, "axes").size()));
  for (size_t axis = 0; axis < rank; ++axis) {
    if (!(*reduced)[axis]) {
      out.keep(0, axis);
    } else if (keep_axes) {
      out.add(1).from({0, axis}, LinkKind::kReduced).because("collapsed into one element");
    } else if (why.narrating()) {
      why.step(fmt::format("input axis {}", axis), why.size({0, axis}), "collapsed and removed", {});
    }
  }
  if (why.input(0).elements) fold_reduction(out, why.input(0), *this, *reduced);
}

void Reduce::fields(Fields& field) {
  field("function", name_of(function));
  if (family() != Family::kPooling) field("axes", axes);
  field("keep_axes", keep_axes);
}

void TopK::infer(Derivation& why) const {
  why.set_type(1, ElementType::kInt64);
  const Shape& shape = why.shape_of_at_least(0, 1);
  const At along{0, why.axis(axis, shape.size())};
  const Scalar wanted = why.scalar(k, "k");
  const Dim count = wanted.whole() ? *wanted.whole() : why.data_size({0, range_of(why.size(along)).greatest});
  why.require(at_least(count, 0), "k is {}", count);
  why.require(along, at_most(count, why.size(along)), "k is {}, but axis {} of {} has only {}", count, along.axis,
              shape, why.size(along));
  for (size_t index = 0; index < why.output_count(); ++index) {
    why.output(index)
        .keep(0, 0, along.axis)
        .add(count)
        .from(wanted)
        .from(along, LinkKind::kReduced)
        .because("k")
        .keep(0, along.axis + 1, shape.size());
  }
}

void TopK::fields(Fields& field) {
  field("k", k);
  field("axis", axis);
}

}  // namespace shapescope
