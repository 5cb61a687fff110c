#include "core/resize/run.h"

#include <algorithm>
#include <future>
#include <span>
#include <thread>
#include <vector>

#include "core/resize/kernels/band.h"
#include "core/resize/kernels/clip.h"
#include "core/support/error.h"

namespace shapescope::resize {
namespace {

int band_count(const Plan& plan, int rows, int threads) {
  // Less work than this does not repay the start of a thread.
  constexpr double kTapsPerThread = 1 << 18;
  const double share = static_cast<double>(rows) / plan.y.output();
  const double taps = static_cast<double>(plan.x.taps.size()) * static_cast<double>(plan.y.taps.size()) * share;
  if (threads <= 0) threads = static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, static_cast<int>(std::min<double>(std::min(threads, rows), taps / kTapsPerThread)));
}

}  // namespace

Image run(const Plan& plan, const Image& source, const RunOptions& options) {
  return run_rows(plan, source, 0, plan.result.size.height, options);
}

Image run_rows(const Plan& plan, const Image& source, int first, int count, const RunOptions& options) {
  if (format_of(source) != plan.source) fail("the plan was made for an image of another size or type");
  if (first < 0 || count > plan.result.size.height - first) {
    fail("{} rows from row {} on lie outside a result of {} rows", count, first, plan.result.size.height);
  }
  Image result(plan.result.size.width, count, plan.result.channels, plan.result.type);
  const int64_t bands = band_count(plan, count, options.threads);
  const auto run_band = [&](int64_t index) {
    const auto begin = static_cast<int>(count * index / bands);
    const auto end = static_cast<int>(count * (index + 1) / bands);
    const Band band{plan, source, first + begin, end - begin, result, begin, options.stop};
    if (options.reference || !run_fast(band)) run_reference(band);
  };
  std::vector<std::future<void>> others;
  for (int index = 1; index < bands; ++index) others.push_back(std::async(std::launch::async, run_band, index));
  run_band(0);
  for (std::future<void>& other : others) other.get();
  if (plan.clips_to_source) {
    clip_to_source(plan, source, std::span(result.row<float>(0), result.byte_count() / sizeof(float)));
  }
  return result;
}

}  // namespace shapescope::resize
