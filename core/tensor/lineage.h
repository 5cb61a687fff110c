#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace shapescope {

// An index into Model::values.
using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

struct AxisRef {
  ValueId value = kNoValue;
  int32_t axis = 0;
  friend auto operator<=>(const AxisRef&, const AxisRef&) = default;
};

enum class AxisRole : uint8_t { kNone, kBatch, kChannel, kSpace, kTime };

constexpr std::string_view name_of(AxisRole role) {
  constexpr std::string_view kNames[] = {"", "batch", "channel", "space", "time"};
  return kNames[static_cast<int>(role)];
}

enum class LinkKind : uint8_t {
  kKept,       // element i comes from element i
  kStretched,  // a size of 1 that was broadcast
  kWindow,     // output element i reads from i * stride - pad_before on; also a pad or a slice, with a kernel of 1
  kSpread,     // a transposed window: input element i writes from i * stride - pad_before on
  kScaled,     // resized or repeated
  kJoined,     // one of the parts of a concatenation, or the whole that was split
  kRegrouped,  // merged or divided by a reshape
  kReduced,    // the whole axis went into one element
  kSizeOnly,   // only its size was used
};

// One axis of a sliding window, with the padding in effect. Padding that depends on a symbol is given as 0.
struct WindowSpan {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;  // negative for a crop
  int64_t pad_after = 0;

  int64_t reach() const { return (kernel - 1) * dilation + 1; }
  friend bool operator==(const WindowSpan&, const WindowSpan&) = default;
};

// Says that one axis helped to make another.
struct Link {
  AxisRef from;
  AxisRef to;
  LinkKind kind = LinkKind::kKept;
  int32_t window = -1;  // for kWindow and kSpread, an index into Record::windows
};

}  // namespace shapescope
