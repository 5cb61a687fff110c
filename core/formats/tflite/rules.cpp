#include "core/formats/tflite/rules.h"

#include <cmath>
#include <utility>

#include "core/graph/control.h"
#include "core/ops/derivation.h"
#include "core/ops/elements.h"
#include "core/ops/fold.h"
#include "core/ops/reshape.h"
#include "core/ops/sliding.h"
#include "core/ops/source.h"
#include "core/support/limits.h"

namespace shapescope::tflite {
namespace {

// TensorFlow's tensordot multiplies sizes this way.
void fold_segments(Derivation& why, Output& out, ReduceFunction function) {
  const auto& values = why.input(0).elements;
  const std::optional<Integers> ids = why.try_integers(Argument::operand(1));
  const std::optional<int64_t> count = out.shape()[0].constant();
  const ElementType type = why.input(0).type;
  if (!values || !ids || values->size() != ids->size() || !count || *count < 0 || *count > kMaxFoldedElements) return;
  const Binary combine = pairwise_function(function);
  // A segment without rows has the type's least or greatest number for max and min, which is no size.
  Scalars results(*count, function == ReduceFunction::kProd  ? Scalar(Dim(1))
                          : function == ReduceFunction::kSum ? Scalar(Dim(0))
                                                             : Scalar());
  std::vector<bool> started(*count);
  for (size_t i = 0; i < ids->size(); ++i) {
    const int64_t id = (*ids)[i];
    if (id < 0 || id >= *count) continue;
    results[id] = started[id] ? fold_binary(combine, (*values)[i], results[id], type) : (*values)[i];
    started[id] = true;
  }
  out.set_elements(std::move(results));
}

// Operands: the values or one for all, the shape, their places, and what stands elsewhere.
void fold_sparse_vector(Derivation& why, Output& out) {
  const std::optional<Integers> places = why.try_integers(Argument::operand(2));
  if (!places || !why.has(3) || !why.input(0).elements || why.input(0).elements->empty()) return;
  const Scalars& values = *why.input(0).elements;
  fold_elements(out, [&](const Integers& index) {
    const size_t found = std::ranges::find(*places, index[0]) - places->begin();
    return found == places->size() ? why.scalar(Argument::operand(3), "default")
                                   : values[std::min(found, values.size() - 1)];
  });
}

// The block is moved back until it fits. Its start is one list, or in StableHLO one operand for each axis.
void fold_update(Derivation& why, Output& out) {
  const std::optional<Integers> sizes = constant_sizes(why.shape(0));
  const std::optional<Integers> block = constant_sizes(why.shape(1));
  if (!sizes || !block || !why.input(0).elements) return;
  Integers starts;
  for (size_t operand = 2; operand < why.input_count(); ++operand) {
    const std::optional<Integers> listed = why.try_integers(Argument::operand(operand));
    if (!listed) return;
    starts.insert(starts.end(), listed->begin(), listed->end());
  }
  if (starts.size() != sizes->size()) return;
  fold_elements(out, [&](const Integers& index) {
    Integers inside = index;
    for (size_t axis = 0; axis < index.size(); ++axis) {
      inside[axis] -= std::clamp<int64_t>(starts[axis], 0, (*sizes)[axis] - (*block)[axis]);
      if (inside[axis] < 0 || inside[axis] >= (*block)[axis]) return element_at(why.input(0), index);
    }
    return element_at(why.input(1), inside);
  });
}

Integers one_for_each_axis(Derivation& why, const Argument& argument, std::string_view what) {
  Integers list = why.integers(argument, what);
  const size_t rank = why.shape(0).size();
  if (list.empty()) return Integers(rank, 1);
  if (list.size() != rank) why.fail("there are {} {} for {} axes", list.size(), what, rank);
  if (std::ranges::min(list) < 1) why.fail("the {} must be 1 or more, but are {}", what, to_string(list));
  return list;
}

}  // namespace

void Rows::infer(Derivation& why) const {
  const Shape& shape = why.shape(0);
  const Dim count = element_count(shape);
  const Dim length = why.shape(1, 2)[1];
  why.require({1, 1}, at_least(length, 1), "the weights' rows are empty");
  Argument rows{-1};
  rows.stated.emplace_back(length);
  if (length.is_known() && surely(multiple_of(count, length))) return Reshape{rows}.infer(why);
  Output out = why.output();
  out.add(floor_div(count, length)).formula("e // k", {{"e", count, "elements"}, {"k", length, "the length of a row"}});
  for (size_t axis = 0; axis < shape.size(); ++axis) out.from({0, axis}, LinkKind::kRegrouped);
  out.add(length).because("the length of the weights' rows");
  if (count.is_constant() && length.is_constant()) {
    why.warn(
        fmt::format("{} does not divide into rows of {}: the runtime makes {} and silently drops the last {} values",
                    shape, length, floor_div(count, length), mod(count, length)));
  }
}

void TransposedFits::infer(Derivation& why) const {
  why.set_output(0, why.input(2));
  const size_t rank = window.strides.size() + 2;
  const Shape& weights = why.shape(1, rank);
  const Shape& image = why.shape(0, rank);
  // There are no groups, unlike in the plain convolution.
  why.require({0, rank - 1}, equal(image.back(), weights.back()), "the filters take {} channels, but the input is {}",
              weights.back(), image);
  const Scalars stated = why.scalars(Argument::operand(2), "output shape");
  if (stated.size() != rank) why.fail("the output shape lists {} axes, not {}", stated.size(), rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    const Dim size = stated[axis].whole().value_or(Dim::unknown());
    if (!size.is_known()) {
      if (stated[axis].has_value()) why.leave_unchecked(Unchecked::Cause::kUnknownSize);
    } else if (axis == 0) {
      why.require({0, axis}, equal(image[0], size), "the stated output has a batch of {}, but the input is {}", size,
                  image);
    } else if (axis + 1 == rank) {
      why.require(equal(weights[0], size), "the stated output has {} channels, but there are {} filters", size,
                  weights[0]);
    } else {
      const WindowSpan span = span_of(why, window, axis - 1, weights[axis]);
      const Dim reach = window.padding == Padding::kExplicit ? (weights[axis] - 1) * span.dilation + 1 : Dim(1);
      const Dim needed = floor_div(size - reach, span.stride) + 1;
      why.require({0, axis}, equal(image[axis], needed),
                  "the stated output size {} needs {} on axis {} of the input, which is {}", size, needed, axis, image);
    }
  }
}

void StrictRange::infer(Derivation& why) const {
  const Scalar start = why.scalar(Argument::operand(0), "start");
  const Scalar limit = why.scalar(Argument::operand(1), "limit");
  const std::optional<double> step = why.scalar(Argument::operand(2), "step").number();
  if (!step || *step == 0) return Arange{}.infer(why);
  const bool numbers = start.number() && limit.number();
  Condition heads_for_limit{.always = !numbers || (*limit.number() - *start.number()) * *step >= 0};
  if (!numbers && start.whole() && limit.whole()) {
    heads_for_limit = *step > 0 ? at_least(*limit.whole(), *start.whole()) : at_most(*limit.whole(), *start.whole());
  }
  why.require(heads_for_limit, "steps of {} lead from {} away from the limit {}", *step, to_string(start),
              to_string(limit));
  if (!numbers || why.input(0).type != ElementType::kFloat32) return Arange{}.infer(why);

  // The runtime divides in float32, where 1 / (1 / 49) is 49, and adds the step again and again.
  auto next = static_cast<float>(*start.number());
  const float count = std::ceil((static_cast<float>(*limit.number()) - next) / static_cast<float>(*step));
  Output out = why.output();
  out.add(Scalar::real(count).whole().value_or(Dim::unknown()))
      .from(limit)
      .because("ceil((limit - start) / step), in float32");
  fold_elements(out,
                [&](const Integers&) { return Scalar::real(std::exchange(next, next + static_cast<float>(*step))); });
}

void Segments::infer(Derivation& why) const {
  const size_t id_rank = why.shape(1).size();
  const size_t rank = why.shape_of_at_least(0, id_rank).size();
  for (size_t axis = 0; axis < id_rank; ++axis) why.same({0, axis}, {1, axis}, "cannot match up");
  const std::optional<Extremes> ids = extremes_of(why.input(1));
  Output out = why.output();
  if (why.has(2)) {
    out.add(why.scalar(Argument::operand(2), "number of segments"), "the number of segments");
    if (ids)
      why.require(at_least(out.shape()[0], ids->greatest + 1), "there is no segment {} among {}", ids->greatest,
                  out.shape()[0]);
  } else {
    out.add(ids ? Scalar(ids->greatest + 1) : Scalar(), "the last segment plus 1");
  }
  out.keep(0, id_rank, rank);
  fold_segments(why, out, function);
}

void Segments::fields(Fields& field) { field("function", std::string(name_of(function))); }

void ScatterInto::infer(Derivation& why) const {
  Scalars sizes = why.scalars(Argument::operand(1), "shape");
  if (looks_up_rows && !sizes.empty()) sizes.pop_back();
  const size_t rank = looks_up_rows ? why.shape_of_at_least(0, 2).size() : 0;
  Output out = why.output();
  for (const Scalar& size : sizes) out.add(size, "the given size");
  out.keep(0, 1, rank);
  if (!looks_up_rows && sizes.size() == 1) fold_sparse_vector(why, out);
}

void ScatterInto::fields(Fields& field) { field("function", function); }

void UpdateSlice::infer(Derivation& why) const {
  const size_t rank = why.shape(0).size();
  why.shape(1, rank);
  Output out = why.output();
  out.keep_all(0);
  for (size_t axis = 0; axis < rank; ++axis) {
    const Dim& room = why.size({0, axis});
    const Dim& update = why.size({1, axis});
    why.require({1, axis}, at_least(room, update), "the update has {} elements on axis {}, but the data only {}",
                update, axis, room);
  }
  fold_update(why, out);
}

void BroadcastSizes::infer(Derivation& why) const {
  Scalars longer = why.scalars(Argument::operand(0), "first shape");
  Scalars shorter = why.scalars(Argument::operand(1), "second shape");
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  for (size_t i = 0; i < shorter.size(); ++i) {
    Scalar& size = longer[longer.size() - shorter.size() + i];
    const std::optional<Dim> a = size.whole();
    const std::optional<Dim> b = shorter[i].whole();
    if (a && b) why.require(broadcastable(*a, *b), "cannot broadcast {} and {}", *a, *b);
    size = a && b ? Scalar(broadcast(*a, *b), a->is(1) ? shorter[i].origin : size.origin) : Scalar();
  }
  why.output().add(longer.size()).because("the longer list").set_elements(longer);
}

void Dilate::infer(Derivation& why) const {
  const Integers steps = one_for_each_axis(why, dilations, "dilations");
  Output out = why.output();
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    const Dim& size = why.size({0, axis});
    if (steps[axis] == 1) {
      out.keep(0, axis);
      continue;
    }
    out.add(max((size - 1) * steps[axis] + 1, 0))
        .through({0, axis}, {.stride = steps[axis]}, LinkKind::kSpread)
        .formula("(n - 1) * d + 1", {{"n", size, "input size"}, {"d", steps[axis], "dilation"}});
  }
}

void Dilate::fields(Fields& field) { field("dilations", dilations); }

void ReduceWindow::infer(Derivation& why) const {
  const Window window{.kernel = one_for_each_axis(why, kernel, "window sizes"),
                      .strides = one_for_each_axis(why, strides, "strides"),
                      .dilations = one_for_each_axis(why, dilations, "dilations")};
  Output out = why.output();
  for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
    if (window.kernel[axis] == 1 && window.strides[axis] == 1) {
      out.keep(0, axis);
    } else if (surely(at_most(why.size({0, axis}), Dim(window.kernel[axis] - 1) * window.dilations[axis]))) {
      out.add(0).because("the window does not fit");
      why.warn(fmt::format("the window does not fit axis {} of {}, so the result is empty", axis, why.shape(0)));
    } else {
      slide(why, out, {0, axis}, window, axis, window.kernel[axis]);
    }
  }
}

void ReduceWindow::fields(Fields& field) {
  field("function", name_of(function));
  field("kernel", kernel);
  field("strides", strides);
  field("dilations", dilations);
}

void GatherSlices::infer(Derivation& why) const {
  const Shape& data = why.shape(0, slice_sizes.size());
  const std::vector<size_t> collapsed = why.axes(collapsed_axes, data.size());
  Integers offset_sizes;
  for (size_t axis = 0; axis < data.size(); ++axis) {
    why.require({0, axis}, at_least(data[axis], slice_sizes[axis]),
                "a slice takes {} elements of axis {}, which has {}", slice_sizes[axis], axis, data[axis]);
    if (std::ranges::count(collapsed, axis) == 0) offset_sizes.push_back(slice_sizes[axis]);
  }
  if (offset_sizes.size() != offset_axes.size())
    why.fail("a slice has {} axes, but {} places are given for them", offset_sizes.size(), offset_axes.size());
  std::vector<size_t> batch_axes;
  for (size_t axis = 0; axis < why.shape(1).size(); ++axis) {
    if (static_cast<int64_t>(axis) != index_axis) {
      batch_axes.push_back(axis);
    } else {
      why.require({1, axis}, equal(why.size({1, axis}), index_length), "an index needs {} coordinates, but has {}",
                  index_length, why.size({1, axis}));
    }
  }
  const size_t rank = batch_axes.size() + offset_sizes.size();
  const std::vector<size_t> offsets = why.axes(offset_axes, rank);
  Output out = why.output();
  size_t placed = 0;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(offsets, axis) != 0) {
      out.add(Scalar(Dim(offset_sizes[placed++])), "the slice's size");
    } else {
      out.keep(1, batch_axes[axis - placed]);
    }
  }
}

void GatherSlices::fields(Fields& field) {
  field("offset_axes", offset_axes);
  field("collapsed_axes", collapsed_axes);
  field("slice_sizes", slice_sizes);
  field("index_axis", index_axis);
}

void Switch::infer(Derivation& why) const {
  if (branches.empty()) why.fail("there is no branch to run");
  std::vector<Tensor> inputs;
  for (size_t i = 1; i < why.input_count(); ++i) inputs.push_back(why.input(i));
  std::vector<GraphId> taken = branches;
  // A number out of range picks the last branch.
  if (const std::optional<int64_t> choice = why.scalar(Argument::operand(0), "branch number").integer()) {
    taken = {*choice >= 0 && *choice < std::ssize(branches) ? branches[*choice] : branches.back()};
  }
  const auto visit = taken.size() == 1 ? SubgraphRunner::Visit::kCertain : SubgraphRunner::Visit::kPossible;
  std::optional<std::vector<Tensor>> common;
  for (const GraphId branch : taken) {
    SubgraphRunner::Outcome outcome = why.subgraphs().run(branch, inputs, visit);
    if (outcome.failed) continue;
    outcome.outputs.resize(why.output_count());
    if (!common) common = outcome.outputs;
    for (size_t i = 0; i < common->size(); ++i) (*common)[i] = widen((*common)[i], outcome.outputs[i]);
  }
  if (!common && taken.size() > 1) why.fail("none of the {} branches can work", taken.size());
  if (!common) throw TooLittleKnown{};
  for (size_t i = 0; i < common->size(); ++i) why.set_output(i, (*common)[i]);
}

}  // namespace shapescope::tflite
