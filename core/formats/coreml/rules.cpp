#include "core/formats/coreml/rules.h"

#include "core/ops/derivation.h"
#include "core/ops/fold.h"
#include "core/ops/index_folding.h"
#include "core/ops/listed.h"
#include "core/ops/reshape.h"
#include "core/ops/slice.h"
#include "core/ops/sliding.h"
#include "core/ops/window.h"
#include "core/support/text.h"

namespace shapescope::coreml {

void MergeFeatures::infer(Derivation& why) const {
  if (why.shape_of_at_least(0, 1).size() >= 4) return Flatten{.axis = -3}.infer(why);
  why.output().keep_all(0);
}

void TrailingOnes::infer(Derivation& why) const {
  const size_t rank = why.has(1) ? why.shape(1).size() : 1;
  const size_t given = why.shape(0).size();
  Output out = why.output();
  out.keep_all(0);
  for (size_t axis = given; axis < rank; ++axis) out.add(Dim(1)).because("appended");
  out.pass_values(0);
}

void VectorsAsMatrices::infer(Derivation& why) const {
  Integers axes;
  if (why.shape(1).size() == 1) axes.push_back(-2);
  if (why.shape(2).size() == 1) axes.push_back(-1);
  Unsqueeze{axes}.infer(why);
}

void ChannelsLast::infer(Derivation& why) const {
  Integers order = axes_from(0, why.shape_of_at_least(0, 3).size());
  std::rotate(order.end() - 3, order.end() - 2, order.end());
  Transpose{order}.infer(why);
}

void AssumeRank5::infer(Derivation& why) const {
  why.shape(0, 5);
  why.output().keep_all(0);
}

void WholePlanes::infer(Derivation& why) const {
  constexpr size_t kHeight = 3;
  constexpr size_t kWidth = 4;
  const Shape& result = why.shape(0, 5);
  for (size_t operand = 1; operand < why.input_count(); ++operand) {
    const Shape& part = why.shape(operand, 5);
    for (const auto& [axis, other] : {std::pair(kHeight, kWidth), std::pair(kWidth, kHeight)}) {
      why.require({operand, axis}, either(equal(part[axis], result[axis]), equal(part[other], 1)),
                  "a plane of {}×{} cannot stretch to {}×{}: this layer stretches only a plane of 1×1", part[kHeight],
                  part[kWidth], result[kHeight], result[kWidth]);
    }
  }
}

void EndWithin::infer(Derivation& why) const {
  const Dim& size = why.size({0, why.axis(axis, why.shape(0).size())});
  if (surely(at_least(end, size + 1))) {
    why.warn(fmt::format("the slice ends at {}, beyond a size of {}; it is clamped here, but Core ML may refuse it",
                         end, size));
  }
}

void PadToSize::infer(Derivation& why) const {
  const Shape& shape = why.shape(0);
  const Scalars wanted = why.scalars(sizes, "sizes");
  if (wanted.size() != 2 * shape.size())
    why.fail("{} needs {} sizes, not {}", to_string(shape), 2 * shape.size(), wanted.size());
  Argument amounts(Integers{});
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::optional<Dim> size = wanted[i].whole();
    amounts.stated.push_back(size ? Scalar(max(*size - shape[i / 2], 0)) : Scalar());
  }
  Pad{.amounts = amounts}.infer(why);
}

void FromStart::infer(Derivation& why) const {
  why.set_type(0, ElementType::kInt32);
  const Shape& shape = why.shape(0);
  Scalars listed = why.scalars(positions, "begin");
  if (listed.size() != shape.size()) why.fail("there are {} starts for {}", listed.size(), shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (const std::optional<Dim> position = listed[axis].whole())
      listed[axis] = {*position + (1 - indicator_at_least(*position, 0)) * shape[axis], listed[axis].origin};
  }
  why.output().add(shape.size()).because("one position for each axis").set_elements(std::move(listed));
}

void FromStart::fields(Fields& field) { field("begin", positions); }

void ScatterSlices::infer(Derivation& why) const {
  why.not_a_weight(1);
  Output out = why.output();
  out.keep_all(0);
  if (!why.input(1).shape) return;
  const size_t rank = why.shape_of_at_least(0, 1).size();
  const size_t along = why.axis(axis, rank);
  const size_t index_rank = why.shape(1).size();
  for (size_t i = 0; i < why.shape(2, rank - 1 + index_rank).size(); ++i) {
    const At source = i < along ? At{0, i} : i < along + index_rank ? At{1, i - along} : At{0, i + 1 - index_rank};
    why.same(source, {2, i}, "writes slices of");
  }
  if (rank == 1 && index_rank == 1) fold_scatter_elements(why, out, 0, reduction);
}

void ScatterSlices::fields(Fields& field) {
  field("axis", axis);
  field("reduction", name_of(reduction));
}

void SlidingWindows::infer(Derivation& why) const {
  const size_t rank = why.shape(0).size();
  const size_t along = why.axis(axis, rank);
  if (size < 1 || stride < 1) why.fail("the window's size and step must be 1 or more, not {} and {}", size, stride);
  Output out = why.output();
  out.keep(0, 0, along);
  slide(why, out, {0, along}, {.kernel = {size}, .strides = {stride}}, 0, size);
  out.add(Dim(size)).because("the window's size").keep(0, along + 1, rank);
}

void SlidingWindows::fields(Fields& field) {
  field("axis", axis);
  field("size", size);
  field("stride", stride);
}

void CropResize::infer(Derivation& why) const {
  const Shape& images = why.shape_of_at_least(0, 4);
  const Shape& boxes = why.shape(1, 5);
  const size_t batch = images.size() - 4;
  if (size.size() != 2 || size[0] < 1 || size[1] < 1)
    why.fail("the target must be a height and a width, not {}", to_string(size));
  for (size_t axis = 0; axis < batch; ++axis) {
    why.require({0, axis}, equal(images[axis], 1), "the images must be 1×B×C×H×W, but are {}", to_string(images));
  }
  for (size_t axis = 1; axis < 5; ++axis) {
    const Condition fits = axis == 2 ? either(equal(boxes[axis], 4), equal(boxes[axis], 5)) : equal(boxes[axis], 1);
    why.require({1, axis}, fits, "the boxes must be N×1×4×1×1 or N×1×5×1×1, but are {}", to_string(boxes));
  }
  Output out = why.output();
  out.keep(1, 0);
  if (boxes[2].is(4)) {
    out.keep(0, batch);
  } else {
    out.add(boxes[2].is(5) || images[batch].is(1) ? Dim(1) : Dim::unknown()).because("each box picks one image");
  }
  out.keep(0, batch + 1).role(AxisRole::kChannel);
  for (const int64_t length : size) out.add(Dim(length)).because("the target size").role(AxisRole::kSpace);
}

void CropResize::fields(Fields& field) {
  field("sizes", size);
  field("coordinates", sampling);
}

void MakeList::infer(Derivation& why) const {
  const std::optional<Dim> fixed = why.given(length) ? why.scalar(length, "length").whole() : std::nullopt;
  Collection list{.length = fixed.value_or(Dim::unknown()), .common = {.type = item_type, .shape = Shape{}}};
  for (const int64_t size : item_sizes) list.common.shape->push_back(size < 0 ? Dim::unknown() : Dim(size));
  why.set_output(0, make_collection(std::move(list)));
}

void WriteToList::infer(Derivation& why) const {
  if (!why.input(0).collection) throw TooLittleKnown{};
  Collection list = *why.input(0).collection;
  if (!list.length.is_known()) list.length = Dim::unknown();
  why.set_output(0, make_collection(std::move(list)));
}

void GatherFromList::infer(Derivation& why) const {
  const std::shared_ptr<const Collection>& list = why.input(0).collection;
  if (!list || !list->common.shape) throw TooLittleKnown{};
  why.shape(1, 1);
  Output out = why.output();
  out.keep(1, 0);
  // Two reads need not agree on a size that the list leaves open.
  for (const Dim& size : *list->common.shape)
    out.add(size.is_known() ? size : Dim::unknown()).because("of the list's items");
}

}  // namespace shapescope::coreml
