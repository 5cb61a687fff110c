#include <numeric>

#include "core/analysis/axis_names.h"
#include "core/figures/diagrams/worked_step.h"
#include "core/ops/computation.h"
#include "core/ops/elementwise.h"
#include "core/ops/join.h"
#include "core/ops/reduce.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/window.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

// Layers without weights: those that move, combine or resample elements.
namespace shapescope::figures::worked {
namespace {

// The inputs count up, so that an element can be followed.
WorkedLayer from_map(const StepFacts& facts, std::string title, const ElementMap& map, NumberGrid::Rule rule) {
  constexpr Quantity kTurns[] = {Quantity::kInput, Quantity::kWeights, Quantity::kBetween, Quantity::kPadding};
  WorkedLayer layer{.title = std::move(title), .note = map.note};
  int next = 1;
  for (size_t input = 0; input < map.inputs.size(); ++input) {
    const std::string name = map.inputs.size() == 1 ? "input" : std::string(1, static_cast<char>('A' + input));
    NumberGrid& grid =
        layer.grids.emplace_back(NumberGrid{name, facts.shape_of_input(input), kTurns[input % std::size(kTurns)],
                                            input == 0 ? "" : ",", map.inputs[input]});
    for (int element = 0; element < grid.elements.count_elements(); ++element) grid.values.emplace_back(next++);
  }
  NumberGrid& output = layer.grids.emplace_back(result_grid(facts, map.output, rule));
  for (size_t element = 0; element < map.sources.size(); ++element) {
    for (const InputElement source : map.sources[element])
      output.terms[element].push_back({{source.input, source.element}});
  }
  return layer;
}

// Each element keeps a colour: that of its input, or else of its sheet or row there.
Made moved(const StepFacts& facts, std::string title, const std::optional<ElementMap>& map) {
  if (!map) return std::nullopt;
  WorkedLayer layer = from_map(facts, std::move(title), *map, NumberGrid::Rule::kCopy);
  for (size_t input = 0; input < map->inputs.size(); ++input) {
    NumberGrid& grid = layer.grids[input];
    const Sizes& sizes = grid.elements.sizes;
    const int64_t row = sizes.empty() ? 1 : sizes.back();
    const int64_t sheet = sizes.size() < 2 ? row : row * sizes[sizes.size() - 2];
    const int64_t run = std::ssize(grid.values) > sheet ? sheet : row;
    for (int64_t element = 0; element < std::ssize(grid.values); ++element)
      grid.tints.push_back(static_cast<int>(map->inputs.size() > 1 ? static_cast<int64_t>(input) : element / run));
  }
  NumberGrid& output = layer.grids.back();
  for (const std::vector<WorkedTerm>& terms : output.terms)
    output.tints.push_back(terms.empty() ? 0 : layer.grids[terms[0].value.grid].tints[terms[0].value.element]);
  return layer;
}

Typeset listed(const Integers& numbers, const char* sign, Quantity quantity) {
  Typeset text;
  for (const int64_t number : numbers) text = text + (text.pieces.empty() ? "" : sign) + whole(number, quantity);
  return numbers.empty() ? whole(1) : text;
}

std::optional<ElementMap> broadcast_of(const std::vector<Sizes>& parts, const Integers& output) {
  for (const Sizes& part : parts) {
    const auto fits = [](int64_t size, int64_t whole) { return size == 1 || size == whole; };
    if (part.size() > output.size() || !std::equal(part.rbegin(), part.rend(), output.rbegin(), fits))
      return std::nullopt;
  }
  return broadcast_map(parts, output);
}

Array array_of_grid(const NumberGrid& grid) {
  std::vector<double> values;
  values.reserve(grid.values.size());
  for (const std::optional<double>& value : grid.values) values.push_back(value.value_or(0));
  return Array::of_reals(ElementType::kFloat32, grid.elements.sizes, values);
}

const char* sign_of(Binary function) {
  constexpr std::pair<Binary, const char*> kSigns[] = {
      {Binary::kAdd, "+"}, {Binary::kSub, "−"}, {Binary::kMul, "×"}, {Binary::kDiv, "/"}};
  const auto row = ranges::find(kSigns, function, &std::pair<Binary, const char*>::first);
  return row == std::end(kSigns) ? nullptr : row->second;
}

// Sizes of at most 8 in the same ratio, or as near to it as those can be.
std::pair<int64_t, int64_t> miniature_ratio(int64_t from, int64_t to) {
  constexpr int64_t kMost = 8;
  if (std::max(from, to) <= kMost) return {from, to};
  const int64_t divisor = std::gcd(from, to);
  if (const int64_t longer = std::max(from, to) / divisor; longer <= kMost) {
    const int64_t times = std::min(divisor, std::max<int64_t>(6 / longer, 1));
    return {from / divisor * times, to / divisor * times};
  }
  const int64_t shorter = std::clamp<int64_t>(kMost * std::min(from, to) / std::max(from, to), 1, kMost - 1);
  return from < to ? std::pair(shorter, kMost) : std::pair(kMost, shorter);
}

// The operation on a batch of one-channel images, to the given height and width.
Operation resampler_to(const Operation& operation, const Sizes& sizes) {
  if (const auto* pool = operation.as<AdaptivePool>()) return AdaptivePool{pool->function, sizes};
  Resize resize = *operation.as<Resize>();
  resize.sizes = sizes;
  resize.scales = resize.region = {};
  resize.axes = {2, 3};
  resize.aspect = Resize::Aspect::kStretch;
  return resize;
}

}  // namespace

// Only the axes that change.
Made padding(const StepFacts& facts) {
  Sizes sizes;
  Sizes before;
  Sizes after;
  for (const Link& link : facts.links) {
    if (link.window < 0) continue;
    const WindowSpan& span = facts.inference.window_of(link);
    const int64_t size = facts.inputs[0][link.from.axis];
    if (size + span.pad_before + span.pad_after != facts.output[link.to.axis]) return std::nullopt;
    if (span.pad_before == 0 && span.pad_after == 0) continue;
    sizes.push_back(size);
    before.push_back(span.pad_before);
    after.push_back(span.pad_after);
  }
  if (sizes.empty()) return std::nullopt;
  return moved(facts, "padding", pad_map(sizes, before, after, facts.operation.as<Pad>()->mode.kind()));
}

Made reshaping(const StepFacts& facts) {
  Made layer = moved(facts, "reshape", reshape_map(facts.inputs[0], facts.output));
  if (!layer) return layer;
  layer->lines = {{"elements", listed(facts.inputs[0], "·", Quantity::kInput) + "  =  " +
                                   listed(facts.output, "·", Quantity::kOutput) + ", and they keep their order"}};
  return layer;
}

Made transposition(const StepFacts& facts) {
  Sizes order;
  for (const Link& link : facts.links) order.push_back(link.from.axis);
  if (order.size() != facts.output.size() || order.size() != facts.inputs[0].size()) return std::nullopt;
  Made layer = moved(facts, "transpose", transpose_map(facts.inputs[0], order));
  if (layer)
    layer->lines = {{"order", "the output's axes are the input's axes " + listed(order, ", ", Quantity::kInput)}};
  return layer;
}

Made joining(const StepFacts& facts) {
  const Concat& op = *facts.operation.as<Concat>();
  const auto rank = std::ssize(facts.output);
  const int64_t axis = op.axis < 0 ? op.axis + rank : op.axis;
  if (axis < 0 || axis >= rank || !facts.knows_all_inputs() || op.interleaves) return std::nullopt;
  std::vector<Sizes> parts = facts.inputs;
  Integers lengths;
  for (Sizes& part : parts) {
    if (std::ssize(part) + (op.new_axis ? 1 : 0) != rank) return std::nullopt;
    if (op.new_axis) part.insert(part.begin() + axis, 1);
    lengths.push_back(part[axis]);
  }
  Made layer = moved(facts, "concatenation", concat_map(parts, axis));
  if (!layer) return layer;
  layer->lines = {{AxisNames(facts.inference).phrase({facts.step.outputs[0], static_cast<int32_t>(axis)}),
                   listed(lengths, " + ", Quantity::kInput) + "  =  " + whole(facts.output[axis], Quantity::kOutput) +
                       ", and all other axes must agree"}};
  return layer;
}

Made expansion(const StepFacts& facts) {
  return moved(facts, "broadcast", broadcast_of({facts.inputs[0]}, facts.output));
}

Made elementwise(const StepFacts& facts) {
  const auto* binary = facts.operation.as<Elementwise>();
  const std::optional<ElementMap> map = facts.knows_all_inputs() && (binary != nullptr || facts.inputs.size() == 1)
                                            ? broadcast_of(facts.inputs, facts.output)
                                            : std::nullopt;
  if (!map) return std::nullopt;
  const std::string name = binary != nullptr ? name_of(binary->function) : name_of(facts.operation.as<Map>()->function);
  WorkedLayer layer = from_map(facts, printable(name) + ", element by element", *map, NumberGrid::Rule::kFunction);
  const char* sign = binary != nullptr && facts.inputs.size() > 1 ? sign_of(binary->function.kind()) : nullptr;
  NumberGrid& output = layer.grids.back();
  output.is_infix = sign != nullptr;
  output.function = output.is_infix ? sign : printable(name);
  if (output.is_infix) output.sign = "=";
  Arrays operands;
  for (size_t input = 0; input < facts.inputs.size(); ++input) {
    NumberGrid& grid = layer.grids[input];
    grid.values.clear();
    fill_with_examples(grid, binary != nullptr ? 1 : -4, 5, static_cast<uint32_t>(input) + 1);
    if (input > 0 && output.is_infix) grid.sign = sign;
    operands.push_back(array_of_grid(grid));
  }
  try {
    if (facts.operation.is_shape_only()) return std::nullopt;
    const std::vector<double> values = Executor().apply(facts.operation, operands)[0].reals();
    output.values.assign(values.begin(), values.end());
  } catch (const Error&) {
    // It takes no real numbers.
    return std::nullopt;
  }
  if (ranges::any_of(facts.inputs, [&](const Integers& sizes) { return sizes != facts.output; }))
    layer.lines = {{"broadcasting", "the shapes line up from the right, and an axis that is 1 or missing is repeated"}};
  return layer;
}

Made reduction(const StepFacts& facts) {
  const Reduce& op = *facts.operation.as<Reduce>();
  const bool is_mean = op.function == ReduceFunction::kMean;
  const bool is_max = op.function == ReduceFunction::kMax;
  if (!is_mean && !is_max && op.function != ReduceFunction::kSum) return std::nullopt;
  std::vector<bool> is_kept(facts.inputs[0].size());
  for (const Link& link : facts.links) is_kept[link.from.axis] = link.kind == LinkKind::kKept;
  const std::optional<ElementMap> map = reduce_map(facts.inputs[0], is_kept, op.keep_axes);
  if (!map) return std::nullopt;
  WorkedLayer layer = from_map(facts, name_of(op.function) + " over axes", *map,
                               is_max ? NumberGrid::Rule::kLargest : NumberGrid::Rule::kSum);
  layer.grids[0].values.clear();
  fill_with_examples(layer.grids[0], 0, 9, 1);
  if (is_mean) layer.grids[1].divisors.assign(map->sources.size(), static_cast<double>(map->sources[0].size()));
  return layer;
}

Made resampling(const StepFacts& facts) {
  const auto* pool = facts.operation.as<AdaptivePool>();
  const auto* resize = facts.operation.as<Resize>();
  if (facts.operation.is_shape_only() ||
      (resize != nullptr && resize->coordinates == ResizeCoordinates::kTfCropAndResize))
    return std::nullopt;
  Sizes real_from;
  Sizes real_to;
  for (size_t axis = 0; axis < facts.output.size() && facts.inputs[0].size() == facts.output.size(); ++axis) {
    if (facts.inputs[0][axis] == facts.output[axis]) continue;
    real_from.push_back(facts.inputs[0][axis]);
    real_to.push_back(facts.output[axis]);
  }
  if (real_from.empty() || real_from.size() > 2) return std::nullopt;
  Sizes from{1, 1};
  Sizes to{1, 1};
  WorkedLayer layer{.title = pool != nullptr ? "adaptive pooling" : printable(name_of(resize->method)) + " resize"};
  for (size_t i = 0; i < real_from.size(); ++i) {
    const size_t axis = 2 - real_from.size() + i;
    std::tie(from[axis], to[axis]) = miniature_ratio(real_from[i], real_to[i]);
  }
  layer.note = fmt::format("One channel, resampled from {} to {}.", fmt::join(from, "×"), fmt::join(to, "×"));
  if (resize != nullptr) layer.lines = {{"samples at", printable(name_of(resize->coordinates))}};

  // The operation's answer to each lone 1 is that element's weight in every output element.
  const int64_t count = from[0] * from[1];
  Array impulses = Array::filled(ElementType::kFloat32, {count, 1, from[0], from[1]}, 0);
  for (int64_t element = 0; element < count; ++element) impulses.writable<float>()[element * count + element] = 1;
  std::vector<double> weights;
  try {
    weights = Executor().apply(resampler_to(facts.operation, to), {impulses})[0].reals();
  } catch (const Error&) {
    return std::nullopt;
  }
  const bool is_max = pool != nullptr && pool->function == PoolFunction::kMax;
  const bool is_copy = resize != nullptr && resize->method == ResizeMethod::kNearest;
  NumberGrid input{"input", facts.shape_of_input(0), Quantity::kInput, "", ElementGrid::unpadded(from)};
  fill_with_examples(input, 0, 9, 1);
  NumberGrid output = result_grid(facts, ElementGrid::unpadded(to),
                                  is_max    ? NumberGrid::Rule::kLargest
                                  : is_copy ? NumberGrid::Rule::kCopy
                                            : NumberGrid::Rule::kSum);
  for (size_t place = 0; place < weights.size(); ++place) {
    const GridElement source{0, static_cast<int>(place / output.terms.size())};
    if (weights[place] != 0)
      output.terms[place % output.terms.size()].push_back({.value = source, .factor = weights[place]});
  }
  layer.grids = {std::move(input), std::move(output)};
  return layer;
}

}  // namespace shapescope::figures::worked
