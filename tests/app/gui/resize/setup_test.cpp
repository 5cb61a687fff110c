#include "app/gui/resize/setup.h"

#include <gtest/gtest.h>

#include <memory>

#include "app/gui/resize/layer_setup.h"
#include "app/gui/resize/view_state.h"
#include "app/gui/shell/resize_request.h"
#include "core/ops/resize.h"
#include "core/ops/sliding.h"
#include "tests/support/networks.h"

namespace shapescope::gui::resizing {
namespace {

TEST(ResizeSetup, ClosingAPaneKeepsTheSelectionAndTheReferenceOnTheirPanes) {
  resizing::Setup setup = edited({}, SweepPanes{compare::Sweep::kBorders});
  EXPECT_EQ(compare::label_of(setup.own.panes[setup.own.reference]), "bilinear, center, replicate");
  setup = edited(edited(setup, SelectPane{4}), RemovePane{0});
  EXPECT_EQ(compare::label_of(setup.own.chosen()), "bilinear, center, wrap");
  EXPECT_EQ(compare::label_of(setup.own.panes[setup.own.reference]), "bilinear, center, replicate");
  for (int i = 0; i < 9; ++i) setup = edited(setup, RemovePane{setup.own.selected});
  EXPECT_EQ(setup.own.panes.size(), 1U);
  EXPECT_EQ(setup.own.reference, 0U);
}

TEST(ResizeSetup, ASweepIsMeasuredAgainstAnImageFromElsewhere) {
  const compare::Candidate given{.origin = "theirs.png", .given = std::make_shared<Image>()};
  const resizing::Setup setup = edited(edited({}, AddPane{given}), SweepPanes{compare::Sweep::kLibraries});
  EXPECT_EQ(setup.own.panes[setup.own.reference], given);
  EXPECT_EQ(setup.own.panes.size(), compare::libraries().size() + 1);
}

TEST(ResizeSetup, ASizeFollowsTheAspectOfANewSourceOnlyIfItHadTheOldOnes) {
  using resize::Size;
  EXPECT_EQ(std::get<Size>(carried_over(Size{100, 50}, {400, 200}, {300, 600})), (Size{100, 200}));
  EXPECT_EQ(std::get<Size>(carried_over(Size{224, 224}, {400, 200}, {300, 600})), (Size{224, 224}));
}

TEST(ResizeSetup, EachOfTwoLayersKeepsItsOwnWayToStateTheSize) {
  const LayerSetup found = setup_of_layers({{{"a", "onnx:linear", 1.5, 1.5}, {"b", "tf1:bilinear"}}, 7, 5, 10, 7});
  EXPECT_EQ(found.input, (resize::Size{7, 5}));
  EXPECT_EQ(std::get<resize::Size>(found.setup.target), (resize::Size{10, 7}));
  EXPECT_EQ(found.setup.own.panes[0].target, resize::Target(resize::Scale{1.5, 1.5}));
  EXPECT_EQ(found.setup.own.panes[1].target, std::nullopt);
  EXPECT_EQ(found.remark, "");
}

TEST(ResizeSetup, ALayerOfOpenSizeKeepsItsScales) {
  const LayerSetup found = setup_of_layers({{{"up", "onnx:nearest", 4, 3}}});
  EXPECT_EQ(found.setup.target, resize::Target(resize::Scale{4, 3}));
  EXPECT_EQ(found.remark, "The model leaves a size open, so 16×16 to 64×48 is shown");
}

TEST(ResizeSetup, ALayerThatComputesItsOpenSizesKeepsTheirRatio) {
  test::Network network;
  const ValueId image = network.input("image", "N,3,H,W");
  const ValueId pooled = network.add("pool", Pool{.window = {.kernel = {4, 8}, .strides = {4, 8}}}, {image});
  network.add("up", Resize{.sizes = Argument::shape_of(1), .preset = "onnx:linear"}, {pooled, image});
  const Inference inference = network.infer();

  OpenResizeLayers request;
  add_resize_layer(request, "up", inference, AxisRoles(inference), *resize_step_of(inference.model->layers.back()));
  EXPECT_EQ(setup_of_layers(request).remark, "The model leaves a size open, so 16×16 to 128×64 is shown");
}

TEST(ResizeViewport, ZoomsAroundThePointerAndReturnsToTheMiddle) {
  const render::Rect pane{0, 0, 400, 400};
  Viewport viewport;
  viewport.zoom_to(8, {0.25, 0.75});
  const render::Rect image = viewport.place(50, 50, pane, 0);
  EXPECT_EQ(image.x + 0.25 * image.width, 100);
  EXPECT_EQ(image.y + 0.75 * image.height, 300);
  viewport.zoom_to(1, {0.9, 0.1});
  EXPECT_EQ(viewport.place(50, 25, pane, 0), (render::Rect{0, 100, 400, 200}));
}

}  // namespace
}  // namespace shapescope::gui::resizing
