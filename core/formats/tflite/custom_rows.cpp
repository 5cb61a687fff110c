// Custom operators that many published models use.
#include <array>

#include "core/formats/tflite/node.h"
#include "core/ops/pattern.h"
#include "core/ops/source.h"
#include "core/ops/window.h"
#include "core/support/text.h"

namespace shapescope::tflite {
namespace {

void read_detection(const Node& node) {
  const std::vector<Attribute> options = custom_attributes(node.custom_options);
  Pattern pattern{
      .function = "detection_post_process",
      .signature =
          "[1, boxes, coordinates], [1, boxes, scores], [boxes, 4] -> "
          "[1, max_detections * max_classes_per_detection, 4], [1, max_detections * max_classes_per_detection], "
          "[1, max_detections * max_classes_per_detection], [1]; "
          "coordinates >= 4, scores >= num_classes, scores <= num_classes + 1",
      .group = Family::kIndexing};
  for (const char* name : {"max_detections", "max_classes_per_detection", "num_classes"}) {
    const auto option = std::ranges::find(options, name, &Attribute::name);
    const std::optional<int64_t> value = option == options.end() ? std::nullopt : parse_integer(option->value);
    if (!value) {
      node.emit(Invalid{fmt::format("the operator's options give no {}", name)});
      return;
    }
    pattern.constants.push_back({name, {*value}});
  }
  node.emit(pattern);
}

// MediaPipe stores the bytes of a C struct: the padding, the strides across and down, then a pool's width and height.
std::optional<Window> mediapipe_window(const Node& node, bool has_kernel) {
  constexpr int kSame = 1;
  if (node.custom_options.size() < (has_kernel ? 20U : 12U)) {
    node.emit(Invalid{"the operator's options are cut short"});
    return std::nullopt;
  }
  const auto field = [&](size_t index) { return Buffer(node.custom_options).load<int32_t>(4 * index); };
  return Window{.kernel = has_kernel ? Integers{field(4), field(3)} : Integers{},
                .strides = {field(2), field(1)},
                .padding = field(0) == kSame ? Padding::kSameUpper : Padding::kExplicit};
}

void read_transposed_with_bias(const Node& node) {
  const auto window = mediapipe_window(node, false);
  if (!window) return;
  Convolution convolution{.window = *window,
                          .order = ImageOrder::kChannelsLast,
                          .weights = Convolution::Weights::kOutKernelIn,
                          .transposed = true};
  ValueIds operands = node.pick({0, 1, 2});
  if (window->padding == Padding::kSameUpper) {
    // MediaPipe's "same" falls short of n * s unless the stride divides n.
    operands.push_back(node.inner(Pattern{"same_size",
                                          "[_, h, w, _], [_, kh, kw, _] -> [sh * (h - 1) + min(kh, (h - 1) % sh + 1), "
                                          "sw * (w - 1) + min(kw, (w - 1) % sw + 1)]",
                                          {{"sh", window->strides, 0}, {"sw", window->strides, 1}},
                                          Family::kConstant},
                                  node.pick({0, 1})));
    convolution.output_size = Argument::shape_of(3);
  }
  node.emit(convolution, operands);
}

void read_pool_with_indices(const Node& node) {
  if (const auto window = mediapipe_window(node, true))
    node.emit(Pool{.window = *window, .order = ImageOrder::kChannelsLast});
}

void read_unpool(const Node& node) {
  if (const auto window = mediapipe_window(node, true)) {
    node.emit(Pattern{"max_unpool",
                      "[N, H, W, C], [N, H, W, C] -> [N, H * height, W * width, C]",
                      {{"height", window->kernel, 0}, {"width", window->kernel, 1}},
                      Family::kPooling});
  }
}

constexpr auto kCustomRows = std::to_array<OperatorRow>({
    {.name = "TFLite_Detection_PostProcess", .translate = read_detection},
    {.name = "Convolution2DTransposeBias", .translate = read_transposed_with_bias},
    {.name = "MaxPoolingWithArgmax2D", .translate = read_pool_with_indices},
    {.name = "MaxUnpooling2D", .translate = read_unpool},
});

}  // namespace

const OperatorRow* find_custom(std::string_view name) {
  const auto found = std::ranges::find(kCustomRows, name, &OperatorRow::name);
  return found == kCustomRows.end() ? nullptr : &*found;
}

}  // namespace shapescope::tflite
