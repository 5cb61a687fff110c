// Two resizes are the same if they sample the same places, whatever their options are called.
#include <cmath>

#include "core/diff/pairing.h"
#include "core/ops/resize.h"
#include "core/resize/presets.h"

namespace shapescope::diff {
namespace {

std::optional<double> sampled_place(std::string_view coordinates, const Span& span, int64_t element) {
  const auto from = static_cast<double>(span.from);
  const auto to = static_cast<double>(span.to);
  const auto i = static_cast<double>(element);
  const double scale = span.scale > 0 ? span.scale : to / from;
  const double centred = (i + 0.5) / scale - 0.5;
  if (coordinates == "half_pixel") return centred;
  if (coordinates == "pytorch_half_pixel") return span.to > 1 ? centred : 0;
  if (coordinates == "half_pixel_symmetric") return centred + (from - to / scale) / 2;
  if (coordinates == "tf_half_pixel_for_nn") return centred + 0.5;
  if (coordinates == "asymmetric") return i / scale;
  if (coordinates == "align_corners") return span.to > 1 ? i * (from - 1) / (to - 1) : 0;
  return std::nullopt;
}

std::optional<double> place_read(const Resize& resize, const Span& span, int64_t element) {
  std::optional<double> place = sampled_place(resize.coordinates, span, element);
  if (!place || (resize.method != "nearest" && resize.method != "linear")) return place;
  // Keeps a place that is exactly a tie on the side that the rule names.
  constexpr double kNudge = 1e-7;
  if (resize.method == "nearest") {
    const std::string& rounding = resize.nearest_rounding;
    const double towards = rounding.starts_with("round") ? 0.5 : 0;
    place = rounding == "floor" || rounding == "round_prefer_ceil" ? std::floor(*place + towards + kNudge)
                                                                   : std::ceil(*place - towards - kNudge);
  }
  return std::clamp(*place, 0.0, static_cast<double>(span.from - 1));
}

bool same_places(const Resize& a, const Span& left, const Resize& b, const Span& right) {
  constexpr int64_t kElementsAtEachEnd = 64;
  for (int64_t i = 0; i < std::min(left.to, kElementsAtEachEnd); ++i) {
    for (const int64_t element : {i, left.to - 1 - i}) {
      const std::optional<double> own = place_read(a, left, element);
      const std::optional<double> other = place_read(b, right, element);
      if (!own || !other) return a.coordinates == b.coordinates;
      if (std::abs(*own - *other) > 1e-3) return false;
    }
  }
  return true;
}

std::string sampling_of(const Resize& resize) {
  return resize.method == "nearest" ? fmt::format("{} with {}", resize.coordinates, resize.nearest_rounding)
                                    : resize.coordinates;
}

std::optional<double> cubic_coefficient(const Resize& layer) {
  if (layer.method != "cubic" || layer.preset.empty()) return std::nullopt;
  try {
    return resize::parse_preset(layer.preset).policy.cubic_a;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Difference> compare_resizes(const CanonicalNode& a, const CanonicalNode& b,
                                        const std::vector<std::pair<Span, Span>>& spans) {
  const Resize& left = *a.resize->as<Resize>();
  const Resize& right = *b.resize->as<Resize>();
  if (left.method != right.method) return {{"method", left.method, right.method}};
  std::vector<Difference> differences;
  const auto agree = [&](const std::pair<Span, Span>& pair) {
    return same_places(left, pair.first, right, pair.second);
  };
  if (left.method != "area" && !std::ranges::all_of(spans, agree))
    differences.push_back({"sampling", sampling_of(left), sampling_of(right)});
  const bool shrinks = std::ranges::any_of(spans, [](const auto& pair) { return pair.first.to < pair.first.from; });
  if (shrinks && left.method != "nearest" && left.method != "area" && left.antialias != right.antialias) {
    differences.push_back({"antialiasing", left.antialias ? "on" : "off", right.antialias ? "on" : "off"});
  }
  const std::optional<double> own = cubic_coefficient(left);
  const std::optional<double> other = cubic_coefficient(right);
  if (own && other && own != other)
    differences.push_back({"cubic coefficient", fmt::format("{}", *own), fmt::format("{}", *other)});
  return differences;
}

}  // namespace shapescope::diff
