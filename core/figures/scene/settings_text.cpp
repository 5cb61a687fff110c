#include "core/figures/scene/settings_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/figures/scene/captions.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduce.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::figures {
namespace {

constexpr size_t kListedElements = 8;
constexpr int64_t kEndless = int64_t{1} << 30;  // exporters write "to the end" as a huge number

// "2" if all are equal, else "2×1"; empty if all are 1.
std::string steps_text(const Integers& steps) {
  if (ranges::all_of(steps, [](int64_t step) { return step == 1; })) return "";
  if (std::equal(steps.begin() + 1, steps.end(), steps.begin())) return std::to_string(steps.front());
  return fmt::format("{}", fmt::join(steps, "×"));
}

// "1", "0 × 3", "0+1" where the two ends differ, "same"; empty if there is none.
std::string padding_words(const Window& window) {
  if (window.padding != Padding::kExplicit) return "same";
  std::vector<std::string> sides;
  for (size_t i = 0; i < std::max(window.pads_before.size(), window.pads_after.size()); ++i) {
    const int64_t before = i < window.pads_before.size() ? window.pads_before[i] : 0;
    const int64_t after = i < window.pads_after.size() ? window.pads_after[i] : 0;
    sides.push_back(before == after ? std::to_string(before) : fmt::format("{}+{}", before, after));
  }
  if (ranges::count(sides, "0") == std::ssize(sides)) return "";
  return ranges::count(sides, sides[0]) == std::ssize(sides) ? sides[0] : join(sides, " × ");
}

std::string brief_number(const Scalar& scalar) {
  const std::string text = to_string(scalar);
  const std::optional<double> real = parse_integer(text) ? std::nullopt : parse_real(text);
  return real ? fmt::format("{:.4g}", *real) : text;
}

class SettingsWriter {
 public:
  SettingsWriter(const Inference& inference, const Outline& outline, LayerId id)
      : inference_(inference),
        outline_(outline),
        id_(id),
        layer_(inference.model->layers[id]),
        index_(main_step_index(layer_)),
        step_(layer_.steps[index_]),
        operands_(inference.operands_of(step_)) {}

  std::string write() {
    if (const std::optional<Window> window = window_of(inference_, id_)) {
      add_window(*window);
    } else {
      add_settings(inference_.operation_of(id_, index_));
    }
    for (const Step& fused : std::span(layer_.steps).subspan(index_ + 1)) {
      if (const Map* map = fused.operation.as<Map>(); map && map->function != Unary::kIdentity)
        add("", name_of(map->function));
      if (const auto* along = fused.operation.as<AlongAxis>()) add("", name_of(along->function));
    }
    return join(parts_, ", ");
  }

 private:
  void add(std::string_view name, const std::string& value) {
    if (!value.empty()) parts_.push_back(name.empty() ? value : fmt::format("{} {}", name, value));
  }

  // Empty where it is absent, unknown or long.
  std::vector<std::string> numbers_of(const Argument& argument) const {
    const std::optional<Scalars> scalars = argument.read(operands_);
    std::vector<std::string> numbers;
    if (!scalars || scalars->size() > kListedElements) return numbers;
    for (const Scalar& scalar : *scalars) numbers.push_back(brief_number(scalar));
    return numbers;
  }

  void add_axes(const Argument& axes) {
    const std::vector<std::string> numbers = numbers_of(axes);
    add(numbers.size() == 1 ? "axis" : "axes", join(numbers, ", "));
  }

  void add_list(std::string_view name, const Argument& list) {
    if (const std::vector<std::string> numbers = numbers_of(list); !numbers.empty())
      add(name, "[" + join(numbers, ", ") + "]");
  }

  // Of an operand that no line brings in.
  std::string single_number(size_t operand) const {
    const bool hidden =
        operand < step_.inputs.size() && step_.inputs[operand] != kNoValue && outline_.is_static[step_.inputs[operand]];
    const std::vector<std::string> numbers =
        hidden ? numbers_of(Argument::operand(operand)) : std::vector<std::string>();
    return numbers.size() == 1 ? numbers.front() : "";
  }

  bool is_named(std::string_view word) const { return lower_case(layer_.op).find(word) != std::string::npos; }

  void add_window(const Window& window) {
    add(window.kernel.size() == 1 ? "kernel" : "", fmt::format("{}", fmt::join(window.kernel, "×")));
    add("stride", steps_text(window.strides));
    add("pad", padding_words(window));
    add("dilation", steps_text(window.dilations));
    const Operation operation = inference_.operation_of(id_, index_);
    if (const auto* convolution = operation.as<Convolution>()) add_groups(*convolution);
  }

  void add_groups(const Convolution& convolution) {
    const bool one_each = convolution.groups > 1 && convolution.groups == convolution.in_channels;
    if (one_each || convolution.is_depthwise()) return add("", is_named("depthwise") ? "" : "depthwise");
    if (convolution.groups > 1) add("groups", std::to_string(convolution.groups));
  }

  void add_settings(const Operation& operation) {
    if (const auto* concat = operation.as<Concat>()) return add_axes({concat->axis});
    if (const auto* split = operation.as<Split>()) return add_axes(split->axis);
    if (const auto* reduce = operation.as<Reduce>()) return add_axes(reduce->axes);
    if (const auto* squeeze = operation.as<Squeeze>()) return add_axes(squeeze->axes);
    if (const auto* unsqueeze = operation.as<Unsqueeze>()) return add_axes(unsqueeze->axes);
    if (const auto* reshape = operation.as<Reshape>()) return add_list("", reshape->target);
    if (const auto* expand = operation.as<Expand>()) return add_list("", expand->target);
    if (const auto* tile = operation.as<Tile>()) return add_list("", tile->repeats);
    if (const auto* pad = operation.as<Pad>())
      return add_list(pad->mode == PadMode::kConstant ? "" : name_of(pad->mode), pad->amounts);
    if (const auto* transpose = operation.as<Transpose>())
      return add("order", join(numbers_of(transpose->permutation), ", "));
    if (const auto* slice = operation.as<Slice>()) return add_slice(*slice);
    if (const auto* resize = operation.as<Resize>())
      return add("", is_named(name_of(resize->method)) ? "" : name_of(resize->method));
    if (const auto* einsum = operation.as<Einsum>()) return add("", einsum->equation);
    if (const auto* top = operation.as<TopK>()) return add("k", join(numbers_of(top->k), ", "));
    if (const auto* cell = operation.as<Recurrent>())
      return add("", cell->hidden > 0 ? counted(cell->hidden, "unit") : "");
    if (const auto* cast = operation.as<Cast>(); cast && cast->to != ElementType::kUnknown) {
      return add("to", std::string(name_of(cast->to)));
    }
    if (const auto* gather = operation.as<Gather>(); gather && !single_number(1).empty()) {
      add("index", single_number(1));
      return add_axes(gather->axis);
    }
    if (const Map* map = operation.as<Map>(); map && is_named("activation")) return add("", name_of(map->function));
    if (const auto* elementwise = operation.as<Elementwise>()) add_formula(elementwise->function);
  }

  void add_formula(const OpenKind<Binary>& function) {
    static constexpr std::pair<Binary, std::string_view> kSigns[] = {
        {Binary::kAdd, "+"},         {Binary::kSub, "−"},           {Binary::kMul, "·"},     {Binary::kDiv, "/"},
        {Binary::kPow, "^"},         {Binary::kLess, "<"},          {Binary::kGreater, ">"}, {Binary::kEqual, "=="},
        {Binary::kLessOrEqual, "≤"}, {Binary::kGreaterOrEqual, "≥"}};
    if (is_named("elementwise")) return add("", name_of(function));
    const std::string left = single_number(0);
    const std::string right = single_number(1);
    const auto sign = ranges::find(kSigns, function.kind(), [](const auto& row) { return row.first; });
    if (sign == std::end(kSigns) || operands_.size() != 2 || (left.empty() && right.empty())) return;
    add("", fmt::format("{} {} {}", left.empty() ? "x" : left, sign->second, right.empty() ? "x" : right));
  }

  // As Python writes it.
  void add_slice(const Slice& slice) {
    const std::vector<std::string> starts = numbers_of(slice.starts);
    const std::vector<std::string> ends = numbers_of(slice.ends);
    const std::vector<std::string> steps = numbers_of(slice.steps);
    if (starts.empty() || ends.size() != starts.size() ||
        (slice.steps.given(operands_) && steps.size() != starts.size()))
      return;
    if (slice.ends_are_sizes) return add_list("size", slice.ends);
    const auto endless = [](const std::string& text) {
      const int64_t number = parse_integer(text).value_or(0);
      return number >= kEndless || number <= -kEndless;
    };
    std::vector<std::string> entries;
    for (size_t i = 0; i < starts.size(); ++i) {
      const auto masked = [&](int64_t mask) { return (mask >> i & 1) != 0; };
      const std::string step = steps.empty() || steps[i] == "1" ? "" : ":" + steps[i];
      const bool open_start = masked(slice.open_starts) || (starts[i] == "0" && !step.starts_with(":-"));
      const bool open_end = masked(slice.open_ends) || endless(ends[i]);
      entries.push_back(masked(slice.ellipsis)   ? "…"
                        : masked(slice.new_axes) ? "None"
                        : masked(slice.single_elements)
                            ? starts[i]
                            : fmt::format("{}:{}{}", open_start ? "" : starts[i], open_end ? "" : ends[i], step));
    }
    add("", "[" + join(entries, ", ") + "]");
    add_axes(slice.axes);
  }

  const Inference& inference_;
  const Outline& outline_;
  const LayerId id_;
  const Layer& layer_;
  const size_t index_;  // of the main step
  const Step& step_;
  const std::vector<const Tensor*> operands_;
  std::vector<std::string> parts_;
};

}  // namespace

std::string settings_text(const Inference& inference, const Outline& outline, LayerId layer) {
  return SettingsWriter(inference, outline, layer).write();
}

}  // namespace shapescope::figures
