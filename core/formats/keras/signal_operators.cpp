// Fourier transforms, frames of a signal, and complex numbers.
#include <bit>

#include "core/formats/keras/operators.h"
#include "core/ops/elementwise.h"

namespace shapescope::keras {
namespace {

// Keras holds a spectrum as a pair of real tensors, and TensorFlow as one complex tensor.
ValueIds spectrum_of(Call& call, const std::string& shapes, std::string_view sizes, std::string_view demands = "") {
  if (is_tensorflow_operator(call)) {
    return by_signature(call, {fmt::format("{}; {}", shapes, demands), "", sizes, "complex"});
  }
  const std::string_view result = std::string_view(shapes).substr(shapes.rfind('['));
  return by_signature(call, {fmt::format("{}, {}; {}", shapes, result, demands), "", sizes});
}

ValueIds signal_of(Call& call, std::string_view text, std::string_view sizes) {
  const ValueId spectrum =
      is_tensorflow_operator(call)
          ? subject_of(call)
          : call.step(Elementwise{Binary::kComplex, Elementwise::Broadcast::kNone}, listed_operands(call));
  return by_signature(call, {text, "", sizes, "real"}, {spectrum});
}

ValueIds real_fft_operator(Call& call) {
  if (!call("fft_length", 1).given()) return spectrum_of(call, "[..., n] -> [..., n // 2 + 1]", "");
  return spectrum_of(call, "[..., _] -> [..., fft_length // 2 + 1]", "fft_length@1");
}

ValueIds inverse_real_fft_operator(Call& call) {
  if (!call("fft_length", 1).given()) return signal_of(call, "[..., n] -> [..., 2 * (n - 1)]", "");
  return signal_of(call, "[..., _] -> [..., fft_length]", "fft_length@1");
}

// How many frames of `length` start every `stride` elements of T.
std::string_view frame_count(const Call& call) {
  return call("pad_end").flag(false) ? "(T + stride - 1) // stride" : "max(0, (T - length) // stride + 1)";
}

ValueIds frames_operator(Call& call) {
  const std::string text =
      fmt::format("[{0}T, ...] -> [{0}{1}, length, ...]; stride >= 1",
                  leading_axes(call.axis_of(subject_of(call), call("axis").integer(-1))), frame_count(call));
  return by_signature(call, {text, "", "length|frame_length|sequence_length stride|frame_step|sequence_stride", "-",
                             Family::kIndexing});
}

// Each frame is as long as the transform. A centred signal is mirrored by half of that at each end.
ValueIds keras_stft_operator(Call& call) {
  constexpr std::string_view kSizes = "length|fft_length stride|sequence_stride";
  if (call("center").flag(true)) {
    return spectrum_of(call, "[..., T] -> [..., (T - length % 2) // stride + 1, length // 2 + 1]", kSizes,
                       "stride >= 1, T >= length // 2 + 1");
  }
  return spectrum_of(call, "[..., T] -> [..., (T - length) // stride + 1, length // 2 + 1]", kSizes,
                     "stride >= 1, T >= length");
}

ValueIds tensorflow_stft_operator(Call& call) {
  const auto enclosing = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(call("frame_length").count())));
  const std::string shapes =
      fmt::format("[..., T] -> [..., {}, {}]", frame_count(call), call("fft_length").count(enclosing) / 2 + 1);
  return spectrum_of(call, shapes, "length|frame_length stride|frame_step", "stride >= 1");
}

ValueIds keras_inverse_stft_operator(Call& call) {
  const std::string_view margin = call("center").flag(true) ? "fft_length // 2" : "0";
  const std::string rest = fmt::format("(frames - 1) * stride + fft_length - {}", margin);
  const std::string length =
      call("length").given() ? fmt::format("min(length, {})", rest) : fmt::format("{} - {}", rest, margin);
  return signal_of(call, fmt::format("[..., frames, _] -> [..., {}]", length),
                   "fft_length stride|sequence_stride length=0");
}

// Frames overlap by half.
ValueIds mdct_operator(Call& call) {
  const std::string text = fmt::format("[..., T] -> [..., {}, stride]; stride >= 1", frame_count(call));
  return by_signature(call, {text, "", fmt::format("length|frame_length stride={}", call("frame_length").count() / 2)});
}

ValueIds dct_operator(Call& call) {
  return by_signature(
      call, call("n").given() ? Signature{.text = "[..., _] -> [..., n]", .sizes = "n"} : Signature{"[...] -> [...]"});
}

ValueIds correlate_operator(Call& call) {
  const std::string mode = call("mode").word("valid");
  return by_signature(call, {.text = mode == "full"   ? "[n], [m] -> [n + m - 1]"
                                     : mode == "same" ? "[n], [m] -> [max(n, m)]"
                                                      : "[n], [m] -> [max(n, m) - min(n, m) + 1]",
                             .operands = "x2",
                             .types = "real"});
}

ValueIds complex_operator(Call& call) {
  const ValueId first = subject_of(call);
  const ValueId result =
      call.step(Elementwise{kind_named<Binary>(operator_key(call))}, {first, call.operand("imag|angle", 1)});
  return {call.typed(result, complex_type(call.type_of(first)))};
}

constexpr auto kSignalOperators = std::to_array<TranslationRow>({
    {"fft fft2 ifft2",
     [](Call& call) { return by_signature(call, {"[...], [...] -> [...], [...]"}, listed_operands(call)); }},
    {"tf.fft ifft fft2d ifft2d fft3d ifft3d fftshift ifftshift mfccsfromlogmelspectrograms",
     Signature{"[...] -> [...]"}},
    {"rfft", real_fft_operator},
    {"irfft", inverse_real_fft_operator},
    {"rfft2d", Signature{"[..., _, _] -> [..., fft_length, fft_length_1 // 2 + 1]", "", "fft_length@1", "complex"}},
    {"irfft2d", Signature{"[..., _, _] -> [..., fft_length, fft_length_1]", "", "fft_length@1", "real"}},
    {"stft", keras_stft_operator},
    {"tf.stft", tensorflow_stft_operator},
    {"istft", keras_inverse_stft_operator},
    {"inversestft", Signature{"[..., frames, _] -> [..., (frames - 1) * frame_step + frame_length]", "",
                              "frame_length frame_step", "real"}},
    {"frame extractsequences", frames_operator},
    {"overlapandadd", Signature{"[..., frames, n] -> [..., (frames - 1) * frame_step + n]", "", "frame_step"}},
    {"dct idct", dct_operator},
    {"mdct", mdct_operator},
    {"inversemdct", Signature{"[..., frames, n] -> [..., (frames + 1) * n]"}},
    {"correlate", correlate_operator},
    {"complex polar", complex_operator},
    {"real imag angle complexabs", Signature{.text = "[...] -> [...]", .types = "real"}},
    {"viewasreal", Signature{.text = "[...] -> [..., 2]", .types = "real"}},
    {"viewascomplex", Signature{.text = "[..., 2] -> [...]", .types = "complex"}},
});

}  // namespace

std::span<const TranslationRow> signal_operators() { return kSignalOperators; }

}  // namespace shapescope::keras
