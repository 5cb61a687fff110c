#include "core/figures/diagrams/diagram.h"

#include <algorithm>

#include "core/figures/example_size.h"
#include "core/figures/scene/captions.h"
#include "core/ops/elementwise.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "core/ops/reshape.h"
#include "core/ops/slice.h"

namespace shapescope::figures {
namespace {

// Reads what a step did from the lineage that inference recorded, so that a diagram cannot disagree with it.
class StepReader {
 public:
  StepReader(const Inference& inference, LayerId layer, size_t index, Integers output)
      : inference_(inference),
        step_(inference.model->layers[layer].steps[index]),
        operation_(inference.operation_of(layer, index)),
        output_(std::move(output)) {
    for (const Link& link : inference.links_of(layer)) {
      if (link.to.value == step_.outputs.front() && link.from.value == step_.inputs.front()) links_.push_back(link);
    }
    std::sort(links_.begin(), links_.end(), [](const Link& a, const Link& b) { return a.to < b.to; });
    for (const ValueId input : step_.inputs) {
      const std::optional<Integers> sizes = example_shape(inference, input);
      if (!sizes) break;
      inputs_.push_back(*sizes);
    }
  }

  std::optional<Diagram> read() const {
    if (inputs_.empty()) return std::nullopt;
    const bool all_known = inputs_.size() == step_.inputs.size();
    if (const auto* convolution = operation_.as<Convolution>()) {
      return described(windows(convolution->window),
                       convolution->transposed ? "adds up shares of" : "is a weighted sum of");
    }
    if (const auto* pool = operation_.as<Pool>()) {
      return described(windows(pool->window), pool->function == PoolFunction::kMax       ? "is the largest of"
                                              : pool->function == PoolFunction::kAverage ? "is the mean of"
                                              : pool->function == PoolFunction::kSum     ? "sums up"
                                                                                         : "is made of");
    }
    if (const auto* pad = operation_.as<Pad>()) return described(padding(pad->mode.kind()), "is a copy of");
    if (operation_.as<Reshape>() || operation_.as<Flatten>() || operation_.as<Squeeze>() ||
        operation_.as<Unsqueeze>()) {
      return described(reshape_map(inputs_[0], output_), "is");
    }
    if (operation_.as<Transpose>()) return described(transposition(), "is");
    if (const auto* concat = operation_.as<Concat>(); concat && all_known) return described(joining(*concat), "is");
    if (operation_.as<Elementwise>() && all_known) return described(broadcasting(inputs_), "is made of");
    if (operation_.as<Expand>()) return described(broadcasting({inputs_[0]}), "is a copy of");
    if (const auto* product = operation_.as<MatMul>())
      return described(multiplication(*product), "is the dot product of");
    if (const auto* dense = operation_.as<Dense>()) return dense_product(*dense);
    return std::nullopt;
  }

 private:
  std::optional<Diagram> described(std::optional<ElementMap> map, std::string verb) const {
    if (!map) return std::nullopt;
    Diagram diagram{std::move(*map), {"input"}, std::move(verb), hue_of(step_)};
    if (diagram.map.inputs.size() > 1) {
      diagram.names.clear();
      for (size_t i = 0; i < diagram.map.inputs.size(); ++i) diagram.names.emplace_back(1, static_cast<char>('A' + i));
    }
    if (!constant_sizes(*inference_.tensor(step_.inputs[0]).shape))
      add_note(diagram.map, "Open sizes have example values.");
    return diagram;
  }

  static void add_note(ElementMap& map, std::string_view note) {
    map.note.append(map.note.empty() ? "" : " ").append(note);
  }

  std::optional<ElementMap> windows(const Window& stated) const {
    std::vector<WindowAxis> axes;
    bool spreads = false;
    for (const Link& link : links_) {
      if (link.window < 0) continue;
      const WindowSpan& span = inference_.window_of(link);
      WindowAxis axis{inputs_[0][link.from.axis],
                      output_[link.to.axis],
                      span.kernel,
                      span.stride,
                      span.dilation,
                      span.pad_before,
                      span.pad_after};
      spreads = link.kind == LinkKind::kSpread;
      // The record leaves out "same" padding that depends on a symbol.
      if (stated.padding != Padding::kExplicit && !spreads && !inference_.size(link.from).is_constant()) {
        const int64_t total = std::max<int64_t>((axis.output - 1) * axis.stride + span.reach() - axis.input, 0);
        axis.pad_before = (total + (stated.padding == Padding::kSameLower ? 1 : 0)) / 2;
        axis.pad_after = total - axis.pad_before;
      }
      axes.push_back(axis);
    }
    if (axes.empty()) return std::nullopt;
    const std::span<const WindowAxis> shown = std::span(axes).last(std::min<size_t>(axes.size(), 2));
    std::optional<ElementMap> map = spreads ? transposed_window_map(shown) : window_map(shown);
    if (map && shown.size() < axes.size()) add_note(*map, "Only the last two spatial axes are drawn.");
    return map;
  }

  // Only the axes that change.
  std::optional<ElementMap> padding(PadMode mode) const {
    Sizes sizes;
    Sizes before;
    Sizes after;
    for (const Link& link : links_) {
      if (link.window < 0) continue;
      const int64_t ahead = inference_.window_of(link).pad_before;
      const int64_t behind = inference_.window_of(link).pad_after;
      if (inputs_[0][link.from.axis] + ahead + behind != output_[link.to.axis]) return std::nullopt;
      if (ahead == 0 && behind == 0) continue;
      sizes.push_back(inputs_[0][link.from.axis]);
      before.push_back(ahead);
      after.push_back(behind);
    }
    if (sizes.empty()) return std::nullopt;
    const PadFill fill = mode == PadMode::kEdge        ? PadFill::kEdge
                         : mode == PadMode::kReflect   ? PadFill::kReflect
                         : mode == PadMode::kSymmetric ? PadFill::kSymmetric
                         : mode == PadMode::kWrap      ? PadFill::kWrap
                                                       : PadFill::kConstant;
    return pad_map(sizes, before, after, fill);
  }

  std::optional<ElementMap> transposition() const {
    Sizes order;
    for (const Link& link : links_) order.push_back(link.from.axis);
    return order.size() == output_.size() && order.size() == inputs_[0].size() ? transpose_map(inputs_[0], order)
                                                                               : std::nullopt;
  }

  std::optional<ElementMap> joining(const Concat& concat) const {
    const auto rank = static_cast<int64_t>(output_.size());
    const int64_t axis = concat.axis < 0 ? concat.axis + rank : concat.axis;
    if (axis < 0 || axis >= rank) return std::nullopt;
    std::vector<Sizes> parts = inputs_;
    for (Sizes& part : parts) {
      if (part.size() + (concat.new_axis ? 1 : 0) != output_.size()) return std::nullopt;
      if (concat.new_axis) part.insert(part.begin() + axis, 1);
    }
    return concat_map(parts, axis);
  }

  std::optional<ElementMap> broadcasting(const std::vector<Sizes>& parts) const {
    for (const Sizes& part : parts) {
      const auto fits = [](int64_t size, int64_t whole) { return size == 1 || size == whole; };
      if (part.size() > output_.size() || !std::equal(part.rbegin(), part.rend(), output_.rbegin(), fits))
        return std::nullopt;
    }
    return broadcast_map(parts, output_);
  }

  std::optional<ElementMap> multiplication(const MatMul& product) const {
    if (inputs_.size() < 2 || inputs_[0].size() < 2 || inputs_[1].size() < 2 || output_.size() < 2) return std::nullopt;
    const int64_t inner = inputs_[0][inputs_[0].size() - (product.transpose_a ? 2 : 1)];
    std::optional<ElementMap> map = matrix_product_map(output_[output_.size() - 2], inner, output_.back(),
                                                       product.transpose_a, product.transpose_b);
    if (output_.size() > 2) add_note(*map, "Each index of the leading axes has such a product.");
    return map;
  }

  std::optional<Diagram> dense_product(const Dense& dense) const {
    const auto rank = static_cast<int64_t>(output_.size());
    const int64_t axis = dense.axis < 0 ? dense.axis + rank : dense.axis;
    if (axis < 0 || axis >= rank || inputs_[0].size() != output_.size()) return std::nullopt;
    const int64_t rows = rank < 2 ? 1 : output_[axis == rank - 1 ? axis - 1 : rank - 1];
    std::optional<Diagram> diagram =
        described(matrix_product_map(rows, inputs_[0][axis], output_[axis], false, false), "is the dot product of");
    diagram->names = {"input", "weights"};
    return diagram;
  }

  const Inference& inference_;
  const Step& step_;
  const Operation operation_;
  const Integers output_;
  std::vector<Sizes> inputs_;  // as far as they are known
  std::vector<Link> links_;    // from the first input, by output axis
};

}  // namespace

std::optional<Diagram> diagram_of(const Inference& inference, LayerId layer, size_t step) {
  const Step& stated = inference.model->layers[layer].steps[step];
  const LayerState state = inference.layers[layer].state;
  if (state == LayerState::kNotRun || state == LayerState::kFailed || stated.inputs.empty() || stated.outputs.empty()) {
    return std::nullopt;
  }
  std::optional<Integers> output = example_shape(inference, stated.outputs.front());
  return output ? StepReader(inference, layer, step, std::move(*output)).read() : std::nullopt;
}

}  // namespace shapescope::figures
