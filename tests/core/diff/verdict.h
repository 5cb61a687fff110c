#pragma once

#include <gtest/gtest.h>

#include "tests/core/diff/net.h"
#include "tests/support/testing.h"

namespace shapescope::diff {

using Layers = std::function<void(Net&)>;

// Both start from an image of 4 channels, 8 rows and 12 columns, unless `image` is off.
struct Pair {
  Layers a;
  Layers b;
  std::string format_a = "onnx";
  std::string format_b = "keras";
  bool image = true;
};

// "same", or the summary. Whether the two are the same must not depend on their order.
inline std::string verdict(const Pair& pair) {
  const auto build = [&](const std::string& format, const Layers& layers) {
    Net net(format);
    if (pair.image) net.image(4, 8, 12);
    layers(net);
    return infer(net.finish());
  };
  const Inference a = build(pair.format_a, pair.a);
  const Inference b = build(pair.format_b, pair.b);
  const Comparison comparison = compare(a, b);
  EXPECT_EQ(compare(b, a).same(), comparison.same()) << comparison.summary;
  return comparison.same() ? "same" : comparison.summary;
}

#define EXPECT_SAYS(said, part) EXPECT_PRED2(test::contains, said, part)

inline Layers just(const Operation& operation) {
  return [=](Net& net) { net.add("layer", operation); };
}

inline Layers chain(const std::vector<Layers>& parts) {
  return [=](Net& net) {
    for (const Layers& part : parts) part(net);
  };
}

}  // namespace shapescope::diff
