// Custom operators that many published models use.
#include <array>
#include <bit>

#include "core/formats/tflite/node.h"
#include "core/ops/pattern.h"
#include "core/ops/source.h"
#include "core/ops/window.h"

namespace shapescope::tflite {
namespace {

// The signature may use these options by name.
void emit_with_options(const FileOperator& node, Pattern pattern, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::optional<int64_t> value = node.custom_integer(name);
    if (!value) return node.emit(Invalid{fmt::format("the operator's options give no {}", name)});
    pattern.constants.push_back({name, {*value}});
  }
  node.emit(std::move(pattern));
}

void read_detection(const FileOperator& node) {
  Pattern pattern{
      .function = "detection_post_process",
      .signature =
          "[1, boxes, coordinates], [1, boxes, scores], [boxes, 4] -> "
          "[1, max_detections * max_classes_per_detection, 4], [1, max_detections * max_classes_per_detection], "
          "[1, max_detections * max_classes_per_detection], [1]; "
          "coordinates >= 4, scores >= num_classes, scores <= num_classes + 1",
      .group = Family::kIndexing};
  emit_with_options(node, std::move(pattern), {"max_detections", "max_classes_per_detection", "num_classes"});
}

// Each window is padded to a power of two for the transform. A sound shorter than one gives no frames.
void read_spectrogram(const FileOperator& node) {
  constexpr int64_t kLongestWindow = int64_t{1} << 30;
  const int64_t window = node.custom_integer("window_size").value_or(0);
  if (window < 2 || window > kLongestWindow || node.custom_integer("stride").value_or(0) < 1)
    return node.emit(Invalid{"the window_size must be 2 or more, and the stride 1 or more"});
  const auto bins = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(window)) / 2 + 1);
  emit_with_options(node,
                    {"audio_spectrogram",
                     "[T, channels] -> [channels, max((T - window_size) // stride + 1, 0), bins]",
                     {{"bins", {bins}}},
                     Family::kArithmetic},
                    {"window_size", "stride"});
}

void read_mfcc(const FileOperator& node) {
  emit_with_options(node, {"mfcc", "[channels, T, _] -> [channels, T, dct_coefficient_count]", {}, Family::kArithmetic},
                    {"dct_coefficient_count"});
}

// The quantization debugger's: the difference between a quantized tensor and its float twin.
void read_numeric_verify(const FileOperator& node) {
  node.emit(Pattern{"numeric_verify", "[...], [...] -> [...]", {}, Family::kOther});
}

// MediaPipe stores the bytes of a C struct: the padding, the strides across and down, then a pool's width and height.
std::optional<Window> mediapipe_window(const FileOperator& node, bool has_kernel) {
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

void read_transposed_with_bias(const FileOperator& node) {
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

void read_pool_with_indices(const FileOperator& node) {
  if (const auto window = mediapipe_window(node, true))
    node.emit(Pool{.window = *window, .order = ImageOrder::kChannelsLast});
}

void read_unpool(const FileOperator& node) {
  if (const auto window = mediapipe_window(node, true)) {
    node.emit(Pattern{"max_unpool",
                      "[N, H, W, C], [N, H, W, C] -> [N, H * height, W * width, C]",
                      {{"height", window->kernel, 0}, {"width", window->kernel, 1}},
                      Family::kPooling});
  }
}

constexpr auto kCustomRows = std::to_array<BuiltinRow>({
    {.name = "TFLite_Detection_PostProcess", .translate = read_detection},
    {.name = "AudioSpectrogram", .translate = read_spectrogram},
    {.name = "Mfcc", .translate = read_mfcc},
    {.name = "NumericVerify", .translate = read_numeric_verify},
    {.name = "Convolution2DTransposeBias", .translate = read_transposed_with_bias},
    {.name = "MaxPoolingWithArgmax2D", .translate = read_pool_with_indices},
    {.name = "MaxUnpooling2D", .translate = read_unpool},
});

}  // namespace

const BuiltinRow* find_custom(std::string_view name) {
  const auto found = std::ranges::find(kCustomRows, name, &BuiltinRow::name);
  return found == kCustomRows.end() ? find_flex(name) : &*found;
}

}  // namespace shapescope::tflite
