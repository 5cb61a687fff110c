#pragma once

#include <array>

#include "core/diff/ports.h"

namespace shapescope::diff {

// Digests of a node and of what follows it, which do not depend on names, orders or layouts.
// They only choose among possible partners; nothing is called the same because of them.
struct Fingerprint {
  static constexpr size_t kDepths = 5;  // 1 to 4 nodes ahead, then to the outputs

  uint64_t kind = 0;
  uint64_t own = 0;  // with its parameters
  std::array<uint64_t, kDepths> kinds_ahead{};
  std::array<uint64_t, kDepths> own_ahead{};
  uint64_t joins_ahead = 0;  // of only the nodes where paths meet, so that a missing layer leaves it as it is

  uint64_t skeleton() const { return mix(kind, kinds_ahead.back()); }
};

// By node.
std::vector<Fingerprint> fingerprints_of(const CanonicalGraph& canonical, const Interfaces& interfaces, size_t side);

// From 0 to kIdentical.
int similarity(const Fingerprint& a, const Fingerprint& b);
inline constexpr int kIdentical = 32;

}  // namespace shapescope::diff
