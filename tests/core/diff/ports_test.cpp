// Which inputs and outputs pair, and in what layout.
#include "core/ops/reshape.h"
#include "tests/core/diff/verdict.h"

namespace shapescope::diff {
namespace {

Comparison ports_compared(const Layers& a, const Layers& b, const std::string& format_b = "onnx") {
  Net first("onnx");
  Net second(format_b);
  a(first);
  b(second);
  return compare(infer(first.finish()), infer(second.finish()));
}

Layers on_shape(const std::string& shape, const Operation& operation) {
  return [=](Net& net) { net.add("layer", operation, {net.input(shape)}); };
}

Layers subtraction(const std::string& first, const std::string& second, bool swapped) {
  return [=](Net& net) {
    const ValueId a = net.named(net.input("1,4"), first);
    const ValueId b = net.named(net.input("1,4"), second);
    net.add("sub", Elementwise{Binary::kSub}, swapped ? ValueIds{b, a} : ValueIds{a, b});
  };
}

Layers two_heads(const std::string& first, const std::string& second, bool swapped) {
  return [=](Net& net) {
    const ValueId x = net.input("1,4");
    net.output(net.named(net.add("one", Map{swapped ? Unary::kTanh : Unary::kRelu}, {x}), first));
    net.named(net.add("two", Map{swapped ? Unary::kRelu : Unary::kTanh}, {x}), second);
  };
}

TEST(PortsTest, InputsPairByName) {
  EXPECT_FALSE(ports_compared(subtraction("left", "right", false), subtraction("left", "right", true)).same());
  const Comparison listed = ports_compared(subtraction("left", "right", false), subtraction("right", "left", true));
  EXPECT_TRUE(listed.same());
  EXPECT_EQ(describe(listed.ports[0]),
            "Input left 1×4 and left 1×4: paired by name; same layout; reordered: number 1 against number 2.");
  EXPECT_FALSE(ports_compared(subtraction("left", "right", false),
                              subtraction("serving_default_left:0", "serving_default_right:0", true), "tflite")
                   .same());
}

TEST(PortsTest, NumberedNamesCountOnlyIfAllAgree) {
  EXPECT_TRUE(ports_compared(subtraction("in_1", "in_2", false), subtraction("in_2", "in_3", false)).same());
  EXPECT_FALSE(ports_compared(subtraction("in_1", "in_2", false), subtraction("in_1", "in_2", true)).same());
}

TEST(PortsTest, OutputsPairByName) {
  EXPECT_SAYS(ports_compared(two_heads("boxes", "scores", false), two_heads("boxes", "scores", true)).summary,
              "differ in");
  const Comparison listed = ports_compared(two_heads("boxes", "scores", false), two_heads("scores", "boxes", true));
  EXPECT_TRUE(listed.same());
  EXPECT_SAYS(listed.summary, "The outputs are in another order.");
  const Comparison unnamed = ports_compared(two_heads("p", "q", false), two_heads("r", "s", true));
  EXPECT_TRUE(unnamed.same());
  EXPECT_EQ(describe(unnamed.ports[1]),
            "Output p 1×4 and s 1×4: paired by structure; same layout; reordered: number 1 against number 2.");
}

TEST(PortsTest, BranchesThatAreAlikeFollowTheirOutputsNames) {
  const auto twins = [](const std::string& first, const std::string& second) -> Layers {
    return [=](Net& net) {
      const ValueId x = net.image(4, 8, 12);
      for (const std::string& name : {first, second}) {
        net.add("conv", net.conv(4, padded(3, 1, 1)), {x});
        const ValueId head = net.named(net.add("relu", Map{Unary::kRelu}), name);
        if (name == first) net.output(head);
      }
    };
  };
  EXPECT_TRUE(ports_compared(twins("mean", "spread"), twins("spread", "mean")).same());
}

TEST(PortsTest, AnUnusedInputIsShownAndTakesNoPartner) {
  const Layers plain = on_shape("1,4", Map{Unary::kRelu});
  const Layers spare = [](Net& net) {
    net.named(net.input("1,4"), "spare");
    net.add("layer", Map{Unary::kRelu}, {net.named(net.input("1,4"), "x")});
  };
  const Comparison comparison = ports_compared(plain, spare);
  EXPECT_TRUE(comparison.same());
  EXPECT_EQ(comparison.ports[0].b->name, "x");
  EXPECT_EQ(describe(comparison.ports[1]), "Input spare 1×4 (unused): only in the second model.");
}

TEST(PortsTest, RowsAndColumnsNeverChangePlaces) {
  const auto pool = [](const Integers& kernel, int channels) -> Layers {
    return [=](Net& net) {
      net.image(channels, 8, 8);
      net.add("pool", net.pool("max", {.kernel = kernel, .padding = Padding::kSameUpper}));
    };
  };
  for (const std::string format : {"onnx", "coreml", "keras"}) {
    for (const int channels : {1, 3, 8}) {
      SCOPED_TRACE(fmt::format("{} with {} channels", format, channels));
      EXPECT_FALSE(ports_compared(pool({1, 3}, channels), pool({3, 1}, channels), format).same());
      EXPECT_TRUE(ports_compared(pool({1, 3}, channels), pool({1, 3}, channels), format).same());
    }
  }
  EXPECT_EQ(ports_compared(pool({1, 3}, 8), pool({1, 3}, 8), "keras").ports[0].order, (Integers{0, 2, 3, 1}));
}

TEST(PortsTest, EqualShapesAreNotTransposedWithoutAReason) {
  for (const std::string format : {"onnx", "keras"}) {
    for (const std::string shape : {"8,8", "1,8,8", "1,1,8,8", "1,3,8,8", "2,8,8,8"}) {
      SCOPED_TRACE(format + " " + shape);
      EXPECT_FALSE(ports_compared(on_shape(shape, AlongAxis{AxisFunction::kSoftmax, {-2}}),
                                  on_shape(shape, AlongAxis{AxisFunction::kSoftmax, {-1}}), format)
                       .same());
    }
    EXPECT_FALSE(
        ports_compared(on_shape("1,3,8,8", Transpose{{0, 1, 3, 2}}), on_shape("1,3,8,8", Map{Unary::kIdentity}), format)
            .same());
  }
}

TEST(PortsTest, OneFormatWithTheSameInputsMustGiveTheSameShapes) {
  const Layers moved = on_shape("1,3,4,5", Transpose{{0, 2, 3, 1}});
  const Layers kept = on_shape("1,3,4,5", Map{Unary::kIdentity});
  EXPECT_SAYS(ports_compared(kept, moved).summary, "output shape: 1×3×4×5 against 1×4×5×3");
  const Comparison across = ports_compared(kept, moved, "tflite");
  EXPECT_TRUE(across.same());
  EXPECT_SAYS(remark_on(across.ports[1]), "transposed by (0, 2, 3, 1)");
}

}  // namespace
}  // namespace shapescope::diff
