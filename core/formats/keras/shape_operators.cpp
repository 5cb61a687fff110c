// Operators that rearrange, cut, join and index.
#include <algorithm>
#include <numeric>

#include "core/formats/keras/operators.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/pattern.h"
#include "core/ops/slice.h"
#include "core/support/limits.h"

namespace shapescope::keras {
namespace {

constexpr int64_t kMostPieces = 65536;

// For an operation whose first parameter is the operator's second argument.
template <typename Op>
ValueIds with_list(Call& call, std::string_view names) {
  ValueIds operands{subject_of(call)};
  const Argument list = call.argument(call(names, 1).json(), operands);
  return {call.step(Op{list}, operands)};
}

Integers identity_order(int64_t rank) {
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

ValueIds swapped(Call& call, int64_t a, int64_t b) {
  const ValueId input = subject_of(call);
  Integers order = identity_order(call.rank(input));
  std::swap(order[call.axis_of(input, a)], order[call.axis_of(input, b)]);
  return {call.step(Transpose{order}, {input})};
}

ValueIds moveaxis_operator(Call& call) {
  const ValueId input = subject_of(call);
  const Integers from = call("source").integers();
  const Integers to = call("destination").each(from.size(), -INT32_MAX);
  Integers staying = identity_order(call.rank(input));
  Integers order(staying.size(), -1);
  for (size_t i = 0; i < from.size(); ++i) {
    order[call.axis_of(input, to[i])] = call.axis_of(input, from[i]);
    std::erase(staying, call.axis_of(input, from[i]));
  }
  for (const int64_t axis : staying) {
    if (const auto free = std::ranges::find(order, -1); free != order.end()) *free = axis;
  }
  return {call.step(Transpose{order}, {input})};
}

ValueIds concat_operator(Call& call) {
  const size_t count = call.node().arguments.size();
  const Setting axis = call("axis", call.class_name() == "TensorFlowOpLayer" ? count - 1 : Call::kByNameOnly);
  return {call.step(Concat{axis.integer(0)}, listed_operands(call, 1))};
}

ValueIds append_operator(Call& call) {
  ValueIds operands{call.operand("x1", 0), call.operand("x2", 1)};
  if (!call("axis").given()) operands = {raveled(call, operands[0]), raveled(call, operands[1])};
  return {call.step(Concat{call("axis").integer(0)}, operands)};
}

// hstack and vstack.
ValueIds joined_along(Call& call, int64_t axis) {
  const ValueIds operands = listed_operands(call);
  const bool vectors = call.rank(operands[0]) < 2;
  return {call.step(Concat{vectors ? 0 : axis, vectors && axis == 0}, operands)};
}

size_t piece_count(int64_t count) {
  if (count < 1 || count > kMostPieces) fail("it makes {} pieces, but must make 1 to {}", count, kMostPieces);
  return count;
}

ValueIds tensorflow_split(Call& call) {
  // The raw operator takes the axis first.
  const bool axis_first = call.class_name() == "TensorFlowOpLayer" && operator_key(call) == "split";
  ValueIds operands{call.operand("value", axis_first ? 1 : 0)};
  Split split{.axis = {call("axis", axis_first ? 0 : 2).integer(0)}, .allows_rest = true};
  const Setting pieces = call("num_or_size_splits|num_split", axis_first ? Call::kByNameOnly : 1);
  if (!pieces.required().is_list()) return call.steps(split, operands, piece_count(pieces.count()));
  split.sizes = call.argument(pieces.json(), operands);
  const int64_t count = pieces.json().reference() ? call.width(operands[1], 0) : std::ssize(pieces.json().items());
  if (count == 0) throw Untranslatable{};
  return call.steps(split, operands, piece_count(count));
}

// NumPy's takes the places to cut, not the sizes.
ValueIds numpy_split(Call& call, int64_t axis) {
  const ValueId input = subject_of(call);
  const Setting pieces = call("indices_or_sections");
  if (!pieces.required().is_list()) return call.steps(Split{.axis = {axis}}, {input}, piece_count(pieces.count()));
  Integers cuts = pieces.integers();
  cuts.insert(cuts.begin(), 0);
  cuts.push_back(kNoGreatest);
  ValueIds outputs;
  for (size_t i = 0; i + 1 < cuts.size(); ++i)
    outputs.push_back(call.step(Slice{{cuts[i]}, {cuts[i + 1]}, {axis}}, {input}));
  return outputs;
}

ValueIds unstack_operator(Call& call) {
  const ValueId input = subject_of(call);
  const int64_t axis = call("axis").integer(0);
  const int64_t count = call("num").integer(call.width(input, axis));
  if (count == 0) throw Untranslatable{};
  return call.steps(Split{.axis = {axis}, .drops_axis = true}, {input}, piece_count(count));
}

// NumPy lines the repeats up from the right, and adds axes to the input if there are more.
ValueIds tile_operator(Call& call) {
  if (is_tensorflow_operator(call)) return with_list<Tile>(call, "multiples");
  ValueId input = subject_of(call);
  Integers repeats = call("repeats").integers();
  const int64_t missing = call.rank(input) - std::ssize(repeats);
  if (missing < 0) input = call.step(Unsqueeze{identity_order(-missing)}, {input});
  repeats.insert(repeats.begin(), std::max<int64_t>(missing, 0), 1);
  return {call.step(Tile{repeats}, {input})};
}

ValueIds repeat_operator(Call& call) {
  const ValueId input = call("axis").given() ? subject_of(call) : raveled(call, subject_of(call));
  const int64_t axis = call.axis_of(input, call("axis").integer(0));
  std::string before;
  for (int64_t i = 0; i < axis; ++i) before += fmt::format("a{}, ", i);
  Pattern repeat{.function = "repeat", .group = Family::kReshaping};
  ValueIds operands{input};
  const Json repeats = call("repeats").required();
  if (repeats.items().size() > 1 && !repeats.reference()) {
    const Integers counts = call("repeats").integers();
    repeat.signature = fmt::format("[{0}{1}, ...] -> [{0}{2}, ...]", before, counts.size(),
                                   std::accumulate(counts.begin(), counts.end(), int64_t{0}));
  } else {
    repeat.signature = fmt::format("[{0}n, ...] -> [{0}n * repeats, ...]", before);
    repeat.constants = {{"repeats", call.argument(repeats, operands)}};
    if (operands.size() > 1 && element_count(call.built_shape(operands[1])) != 1)
      throw Untranslatable{"its repeats are a tensor"};
  }
  return {call.step(repeat, operands)};
}

ValueIds pad_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Json widths = call("paddings|pad_width", is_tensorflow_operator(call) ? 1 : Call::kByNameOnly).required();
  Pad pad{.amounts = call.argument(widths, operands), .mode = call("mode").word("constant")};
  // NumPy takes one number, or one pair, for all axes.
  if (const Scalars stated = pad.amounts.stated; stated.size() == 1 || stated.size() == 2) {
    pad.amounts.stated.clear();
    for (int64_t i = 0; i < 2 * call.rank(operands[0]); ++i) pad.amounts.stated.push_back(stated[i % stated.size()]);
  }
  pad.value = call("constant_values", is_tensorflow_operator(call) ? 2 : 1).json().number().value_or(0);
  return {call.step(pad, operands)};
}

// x[key], where the key is as Python has it.
ValueIds get_item_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Json key = call("slice_spec|key", 1).json();
  if (key.reference() && call.rank(call.operand(key)) > 0) {
    if (call.draft().built(call.operand(key)).type == ElementType::kBool) throw Untranslatable{"its index is a mask"};
    return {call.step(Gather{}, {operands[0], call.operand(key)})};
  }
  const std::vector<Json> entries = key.is_list() && !key.reference() ? key.items() : std::vector{key};
  if (entries.size() >= kMaxRank) fail("its index has {} entries", entries.size());
  Slice slice;
  std::array<std::vector<Json>, 3> bounds;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Json entry = entries[i]["class_name"].text() == "__slice__" ? entries[i]["config"] : entries[i];
    const int64_t bit = int64_t{1} << i;
    const bool single = entry.integer() || (entry.reference() && call.rank(call.operand(entry)) == 0);
    if (single) {
      slice.single_cells |= bit;
    } else if (entry.is_null()) {
      slice.new_axes |= bit;
    } else if (entry["class_name"].text() == "__ellipsis__") {
      slice.ellipsis |= bit;
    } else if (entry.has("start")) {
      if (entry["start"].is_null()) slice.open_starts |= bit;
      if (entry["stop"].is_null()) slice.open_ends |= bit;
    } else {
      throw Untranslatable{"it indexes with a list"};
    }
    bounds[0].push_back(single ? entry : entry["start"]);
    bounds[1].push_back(entry["stop"]);
    bounds[2].push_back(entry["step"]);
  }
  slice.starts = call.argument(bounds[0], 0, operands);
  slice.ends = call.argument(bounds[1], 0, operands);
  slice.steps = call.argument(bounds[2], 1, operands);
  return {call.step(slice, operands)};
}

ValueIds strided_slice_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Slice slice{.starts = call.argument(call("begin", 1).required(), operands),
                    .ends = call.argument(call("end", 2).required(), operands),
                    .steps = call.argument(call("strides", 3).json(), operands),
                    .open_starts = call("begin_mask").integer(0),
                    .open_ends = call("end_mask").integer(0),
                    .single_cells = call("shrink_axis_mask").integer(0),
                    .new_axes = call("new_axis_mask").integer(0),
                    .ellipsis = call("ellipsis_mask").integer(0)};
  return {call.step(slice, operands)};
}

ValueIds slice_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Slice slice{.starts = call.argument(call("begin|start_indices", 1).required(), operands),
                    .ends = call.argument(call("size|shape", 2).required(), operands),
                    .ends_are_sizes = true};
  return {call.step(slice, operands)};
}

ValueIds gather_operator(Call& call) {
  const bool flattens = operator_key(call) == "take" && !call("axis").given();
  const ValueId data = flattens ? raveled(call, subject_of(call)) : subject_of(call);
  const int64_t batch_axes = call("batch_dims").integer(0);
  return {call.step(Gather{{call("axis", 2).integer(batch_axes)}, batch_axes}, {data, call.operand("indices|ids", 1)})};
}

// The other axes of the data and the indices broadcast.
ValueIds take_along_axis_operator(Call& call) {
  const ValueId data = call("axis").given() ? subject_of(call) : raveled(call, subject_of(call));
  const int64_t axis = call.axis_of(data, call("axis").integer(0));
  const ValueId indices = call.operand("indices", 1);
  const ValueId one = call.step(Slice{{0}, {1}, {axis}}, {data});
  const ValueId stretched = call.step(Expand{Argument::shape_of(1)}, {indices, one});
  return {call.step(GatherElements{axis}, {data, stretched})};
}

ValueIds one_hot_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Argument depth = call.argument(call("depth|num_classes", 1).required(), operands);
  const ValueId result = call.step(OneHot{depth, call("axis").integer(-1)}, operands);
  const ElementType type = element_type_of(call("dtype").json());
  call.draft().set_type(result, type == ElementType::kUnknown ? ElementType::kFloat32 : type);
  return {result};
}

ValueIds reverse_operator(Call& call) {
  ValueId result = subject_of(call);
  const Setting axes = call("axis", 1);
  for (const int64_t axis : axes.given() ? axes.integers() : identity_order(call.rank(result))) {
    result = call.step(AlongAxis{"reverse", {axis}}, {result});
  }
  return {result};
}

ValueIds broadcast_operator(Call& call) {
  ValueIds operands{subject_of(call)};
  const Argument target = call.argument(call("shape", 1).required(), operands);
  return {call.step(Expand{target, false}, operands)};
}

constexpr auto kShapeOperators = std::to_array<Row>({
    {"reshape", [](Call& call) { return with_list<Reshape>(call, "shape|newshape"); }},
    {"ravel", [](Call& call) -> ValueIds { return {raveled(call, subject_of(call))}; }},
    {"squeeze", [](Call& call) { return with_list<Squeeze>(call, "axis|squeeze_dims"); }},
    {"expanddims", [](Call& call) { return with_list<Unsqueeze>(call, "axis|dim"); }},
    {"transpose", [](Call& call) { return with_list<Transpose>(call, "perm|axes"); }},
    {"swapaxes", [](Call& call) { return swapped(call, call("axis1").integer(), call("axis2").integer()); }},
    {"matrixtranspose", [](Call& call) { return swapped(call, -1, -2); }},
    {"moveaxis", moveaxis_operator},
    {"concat concatenate", concat_operator},
    {"stack pack",
     [](Call& call) { return call.steps(Concat{call("axis").integer(0), true}, listed_operands(call), 1); }},
    {"append", append_operator},
    {"hstack", [](Call& call) { return joined_along(call, 1); }},
    {"vstack", [](Call& call) { return joined_along(call, 0); }},
    {"split splitv",
     [](Call& call) {
       return is_tensorflow_operator(call) ? tensorflow_split(call) : numpy_split(call, call("axis").integer(0));
     }},
    {"vsplit", [](Call& call) { return numpy_split(call, 0); }},
    {"hsplit", [](Call& call) { return numpy_split(call, call.rank(subject_of(call)) > 1 ? 1 : 0); }},
    {"dsplit", [](Call& call) { return numpy_split(call, 2); }},
    {"unstack unpack", unstack_operator},
    {"tile", tile_operator},
    {"repeat", repeat_operator},
    {"broadcastto", broadcast_operator},
    {"pad mirrorpad", pad_operator},
    {"getitem", get_item_operator},
    {"stridedslice", strided_slice_operator},
    {"slice", slice_operator},
    {"gather take embeddinglookup", gather_operator},
    {"gathernd",
     [](Call& call) {
       return call.steps(GatherNd{call("batch_dims").integer(0)}, {subject_of(call), call.operand("indices", 1)}, 1);
     }},
    {"takealongaxis", take_along_axis_operator},
    {"onehot", one_hot_operator},
    {"reverse flip", reverse_operator},
    {"sliceupdate scatterupdate tensorscatterndupdate tensorscatterndadd",
     [](Call& call) { return call.steps(Map{"update"}, call.all_tensors(), 1); }},
});

}  // namespace

std::span<const Row> shape_operators() { return kShapeOperators; }

}  // namespace shapescope::keras
