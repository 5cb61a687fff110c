#include "core/figures/diagrams/diagram.h"

#include <gtest/gtest.h>

#include "core/figures/diagrams/field_figure.h"
#include "core/ops/join.h"
#include "core/ops/linear.h"
#include "core/ops/reshape.h"
#include "core/ops/slice.h"
#include "tests/core/figures/sketch.h"

namespace shapescope::figures {
namespace {

// What the figure says with the pointer on the output's last element.
std::string last_element_caption(Operation operation, const std::vector<std::string>& shapes) {
  test::Sketch sketch;
  ValueIds inputs;
  for (const std::string& shape : shapes) inputs.push_back(sketch.input("x" + std::to_string(inputs.size()), shape));
  const std::optional<Diagram> diagram =
      diagram_of(sketch.finish(sketch.layer("y", "Op", std::move(operation), inputs)), 0, 0);
  if (!diagram) return "no diagram";
  const Rect elements = figure_of(*diagram, 320, light_palette(), {}).output;
  return figure_of(*diagram, 320, light_palette(), Point{elements.right() - 3, elements.bottom() - 3}).caption;
}

TEST(Diagram, WindowsReadTheElementsThatTheyCover) {
  const Window strided{.kernel = {3, 3}, .strides = {2, 2}, .pads_before = {1, 1}, .pads_after = {1, 1}};
  EXPECT_EQ(last_element_caption(Convolution{.window = strided, .out_channels = 4}, {"1,3,5,5"}),
            "output[2, 2] is a weighted sum of input[3..5, 3..5].");
  EXPECT_EQ(last_element_caption(Convolution{.window = {.kernel = {2, 2}, .dilations = {2, 2}}, .out_channels = 4},
                                 {"1,3,5,5"}),
            "output[2, 2] is a weighted sum of 4 elements of input[2..4, 2..4].");
  const Window halving{.kernel = {2, 2}, .strides = {2, 2}};
  EXPECT_EQ(last_element_caption(Convolution{.window = halving, .out_channels = 4, .transposed = true}, {"1,3,3,3"}),
            "output[5, 5] adds up shares of input[2, 2].");
  EXPECT_EQ(last_element_caption(Pool{.window = halving}, {"1,3,5,5"}),
            "output[1, 1] is the largest of input[2..3, 2..3].");
  EXPECT_EQ(last_element_caption(Pool{.function = PoolFunction::kL2, .window = halving}, {"1,3,5,5"}),
            "output[1, 1] is made of input[2..3, 2..3].");
}

TEST(Diagram, MovedElementsNameTheirSource) {
  EXPECT_EQ(last_element_caption(Pad{.amounts = {1, 1, 1, 1}, .mode = PadMode::kReflect}, {"3,3"}),
            "output[4, 4] is a copy of input[1, 1].");
  EXPECT_EQ(last_element_caption(Reshape{.target = {3, 4}}, {"2,6"}), "output[2, 3] is input[1, 5].");
  EXPECT_EQ(last_element_caption(Flatten{}, {"2,2,3"}), "output[1, 5] is input[1, 1, 2].");
  EXPECT_EQ(last_element_caption(Transpose{}, {"2,5"}), "output[4, 1] is input[1, 4].");
  EXPECT_EQ(last_element_caption(Concat{.axis = 1}, {"2,3", "2,2"}), "output[1, 4] is B[1, 1].");
}

TEST(Diagram, BroadcastsAndProductsReadBothOperands) {
  EXPECT_EQ(last_element_caption(Elementwise{Binary::kAdd}, {"3,1", "4"}), "output[2, 3] is made of A[2, 0] and B[3].");
  EXPECT_EQ(last_element_caption(MatMul{}, {"2,3", "3,4"}),
            "output[1, 3] is the dot product of A[1, 0..2] and B[0..2, 3].");
}

TEST(Diagram, AFailedLayerHasNone) { EXPECT_EQ(last_element_caption(MatMul{}, {"2,3", "5,4"}), "no diagram"); }

TEST(FieldFigure, ShowsWhatAnElementSeesOfTheInput) {
  const Inference inference = test::residual_net(1);
  const ValueId value = inference.model->find_value("block0/conv");
  const std::vector<FieldAxis> axes = field_axes(inference, value, ReceptiveFields(inference).of(value));
  ASSERT_EQ(axes.size(), 2U);
  // Element 8 reads the stem's elements 7 to 9, which read rows 2 * 7 - 1 to 2 * 9 + 1.
  const Figure middle = field_figure(axes, 300, light_palette(), {});
  EXPECT_EQ(middle.caption, "Element [8, 8] sees rows 13 to 19 and columns 13 to 19 of the input.");
  EXPECT_EQ(field_figure(axes, 300, light_palette(), middle.output.origin() + Point{1, 1}).caption,
            "Element [0, 0] sees rows 0 to 3 and columns 0 to 3 of the input.");
}

}  // namespace
}  // namespace shapescope::figures
