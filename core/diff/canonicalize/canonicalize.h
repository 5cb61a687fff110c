#pragma once

#include <stop_token>

#include "core/diff/canonical_graph.h"

namespace shapescope::diff {

struct CanonicalOptions {
  // Includes the layers inside loops and branches. Without it, such a layer is unknown.
  bool opens_bodies = false;
  // Rolls up what is unrolled over time, makes one sum of a chain, and includes an image's pixel scaling.
  bool rewrites = false;
};

// The graph points to the inference's model. Throws Cancelled.
CanonicalGraph canonicalize(const Inference& inference, const CanonicalOptions& options,
                            const std::stop_token& stop = {});

}  // namespace shapescope::diff
