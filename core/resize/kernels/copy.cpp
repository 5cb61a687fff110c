#include <cstring>
#include <vector>

#include "core/resize/kernels/passes.h"

namespace shapescope::resize {
namespace {

class CopyPasses final : public Passes {
 public:
  explicit CopyPasses(const Plan& plan) : pixel_bytes_(plan.source.channels * bits_of(plan.source.type) / 8) {
    for (const Tap& tap : plan.x.taps) offsets_.push_back(tap.source * pixel_bytes_);
  }

  size_t line_bytes() const override { return offsets_.size() * pixel_bytes_; }

  void across(const RowBatch& rows, const LineBatch& lines) override {
    for (int r = 0; r < kBatch; ++r) {
      if (pixel_bytes_ <= 4) {
        gather<4>(rows[r], lines[r]);
      } else {
        gather<16>(rows[r], lines[r]);
      }
    }
  }

  void down(std::span<const WeightedLine> lines, std::byte* out) override {
    std::memcpy(out, lines[0].values, line_bytes());
  }

 private:
  // Moves whole chunks; the next pixel overwrites the excess.
  template <size_t kChunk>
  void gather(const std::byte* row, std::byte* line) const {
    const size_t size = pixel_bytes_;
    for (const size_t offset : offsets_) {
      std::memcpy(line, row + offset, kChunk);
      for (size_t done = kChunk; done < size; done += kChunk) std::memcpy(line + done, row + offset + done, kChunk);
      line += size;
    }
  }

  size_t pixel_bytes_;
  std::vector<size_t> offsets_;
};

}  // namespace

std::unique_ptr<Passes> make_copy_passes(const Plan& plan) { return std::make_unique<CopyPasses>(plan); }

}  // namespace shapescope::resize
