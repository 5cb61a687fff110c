#include "core/resize/identify/score.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/image/metrics.h"
#include "core/image/pixels.h"
#include "core/resize/run.h"
#include "core/support/error.h"

namespace shapescope::resize {
namespace {

// The largest finite value, without its sign.
double magnitude_of(const Image& image) {
  std::vector<float> row(static_cast<size_t>(image.width()) * image.channels());
  float most = 0;
  for (int y = 0; y < image.height(); ++y) {
    read_row(image, 0, y, row);
    for (const float value : row) {
      if (std::abs(value) > most && std::isfinite(value)) most = std::abs(value);
    }
  }
  return most;
}

double white_of(ElementType type) { return std::ldexp(1, bits_of(type)) - 1; }

void add_error(Score& score, double error) {
  if (error == 0) return;
  ++score.differing;
  score.max_error = std::max(score.max_error, error);
  score.squares += error * error;
}

// Follows both ways in which a float result may have become integers: rounded, or truncated.
class ErrorTally {
 public:
  ErrorTally(const Plan& plan, const ImagePair& evidence, bool skip_undefined)
      : plan_(plan),
        evidence_(evidence),
        saved_as_integers_(is_float(plan.result.type) && is_integer(evidence.resized.type())),
        skip_undefined_(skip_undefined),
        lowest_(evidence.resized.type() == ElementType::kInt16 ? INT16_MIN : 0),
        highest_(static_cast<float>(lowest_ + white_of(evidence.resized.type()))),
        ours_(static_cast<size_t>(plan.result.size.width) * plan.result.channels),
        theirs_(ours_.size()) {}

  void add_rows(int first, int count) {
    const Image rows = run_rows(plan_, evidence_.source, first, count, {.stop = evidence_.stop});
    for (int row = 0; row < count; ++row) {
      if (skip_undefined_ && plan_.y.leaves_image(first + row)) continue;
      read_row(rows, 0, row, ours_);
      read_row(evidence_.resized, 0, first + row, theirs_);
      add_row();
    }
  }

  Score result() const {
    const bool truncation_fits = saved_as_integers_ && truncated_.squares < direct_.squares;
    Score score = truncation_fits ? truncated_ : direct_;
    score.values = values_;
    const ElementType saved = evidence_.resized.type();
    score.exact = score.max_error <= (is_float(saved) ? evidence_.noise : 0);
    if (saved_as_integers_) {
      score.saving = fmt::format("{} to {}", truncation_fits ? "truncated" : "rounded", name_of(saved));
    } else if (evidence_.divisor != 1) {
      score.saving = fmt::format("divided by {}", evidence_.divisor);
    } else if (saved != plan_.result.type) {
      score.saving = fmt::format("converted to {}", name_of(saved));
    }
    return score;
  }

 private:
  void add_row() {
    const size_t channels = plan_.result.channels;
    const auto divisor = static_cast<float>(evidence_.divisor);
    for (int x = 0; x < plan_.result.size.width; ++x) {
      if (skip_undefined_ && plan_.x.leaves_image(x)) continue;
      values_ += plan_.result.channels;
      for (size_t i = x * channels; i < (x + 1) * channels; ++i) {
        const float value = ours_[i] / divisor;
        if (value == theirs_[i]) continue;
        if (saved_as_integers_ && !std::isnan(value)) {
          add_saved(std::clamp(value, lowest_, highest_), theirs_[i]);
        } else {
          add_error(direct_, value_distance(value, theirs_[i]));
          add_error(truncated_, value_distance(value, theirs_[i]));
        }
      }
    }
  }

  // A value within the noise of a step may have gone either way.
  void add_saved(double value, double saved) {
    const auto steps_outside = [&](double half_width, double center) {
      const double excess = std::abs(value - center) - half_width - evidence_.noise;
      return excess <= 0 ? 0 : std::ceil(excess);
    };
    add_error(direct_, steps_outside(0.5, saved));
    add_error(truncated_, steps_outside(0.5, saved + std::copysign(0.5, value)));
  }

  const Plan& plan_;
  const ImagePair& evidence_;
  bool saved_as_integers_;
  bool skip_undefined_;
  float lowest_;
  float highest_;
  std::vector<float> ours_;
  std::vector<float> theirs_;
  Score direct_;
  Score truncated_;
  int64_t values_ = 0;
};

}  // namespace

ImagePair::ImagePair(const Image& source_image, const Image& resized_image, std::stop_token stop_token)
    : source(source_image), resized(resized_image), stop(std::move(stop_token)) {
  constexpr double kMostOfUnitRange = 2;
  const double magnitude = magnitude_of(resized);
  if (is_unsigned(source.type()) && is_float(resized.type()) && magnitude < kMostOfUnitRange &&
      magnitude_of(source) > 8 * kMostOfUnitRange * magnitude) {
    divisor = white_of(source.type());
  }
  if (is_integer(resized.type())) {
    peak = white_of(resized.type());
  } else {
    peak = is_integer(source.type()) ? white_of(source.type()) / divisor : std::max(magnitude, 1.0);
  }
  // A float32 coordinate is good to about 2^-24 of the side's length.
  noise = magnitude * std::ldexp(std::max({source.width(), source.height(), 256}), -24);
  if (resized.type() == ElementType::kFloat16) noise += std::ldexp(magnitude, -10);
}

Score score_plan(const Plan& plan, const ImagePair& evidence, RowsScored rows, bool skip_undefined) {
  constexpr int kSampleRows = 4;
  constexpr int kRowsAtOnce = 512;
  const int height = plan.result.size.height;
  ErrorTally tally(plan, evidence, skip_undefined);
  if (rows == RowsScored::kSample) {
    // Steps of the golden ratio fall in with no period of the resize.
    for (int k = 1; k <= kSampleRows; ++k) tally.add_rows(static_cast<int>(std::fmod(k * 0.618034, 1) * height), 1);
  } else {
    for (int first = 0; first < height; first += kRowsAtOnce)
      tally.add_rows(first, std::min(kRowsAtOnce, height - first));
  }
  return tally.result();
}

}  // namespace shapescope::resize
