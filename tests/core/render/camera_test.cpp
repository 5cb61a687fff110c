#include "core/render/camera.h"

#include <gtest/gtest.h>

namespace shapescope::render {
namespace {

Camera camera_on(const Rect& drawing) {
  Camera camera;
  camera.set_bounds(drawing, {800, 600});
  camera.start_at({drawing.center().x, drawing.y});
  return camera;
}

TEST(Camera, StartsOnAllOfASmallDrawingAndOnTheTopOfALongOne) {
  EXPECT_TRUE(camera_on({0, 0, 300, 550}).visible().contains({299, 549}));
  const Camera camera = camera_on({0, 0, 300, 1e6});
  EXPECT_EQ(camera.zoom(), 1);
  EXPECT_TRUE(camera.visible().contains({150, 0}));
}

TEST(Camera, KeepsThePointUnderThePointerStillAllAlongAZoom) {
  Camera camera = camera_on({0, 0, 2000, 1e6});
  camera.center_on({1000, 5e5});
  camera.skip_to_goal();
  const Point place{900, 5e5 + 100};
  const Point pointer = camera.in_viewport(place);
  camera.zoom_to(2.5, pointer);
  int frames = 0;
  for (; camera.advance(1.0 / 60); ++frames) {
    EXPECT_NEAR(camera.in_viewport(place).x, pointer.x, 1e-3);
    EXPECT_NEAR(camera.in_viewport(place).y, pointer.y, 1e-3);
  }
  EXPECT_GT(frames, 3);
  EXPECT_EQ(camera.zoom(), 2.5);
}

TEST(Camera, MovesOnlyForWhatIsOutOfView) {
  Camera camera = camera_on({0, 0, 300, 1e6});
  const Rect before = camera.visible();
  camera.bring_into_view({100, 200, 80, 30});
  EXPECT_FALSE(camera.advance(1));
  EXPECT_EQ(camera.visible(), before);
  camera.bring_into_view({100, 9e5, 80, 30});
  camera.skip_to_goal();
  EXPECT_TRUE(camera.visible().contains({140, 9e5 + 15}));
}

TEST(Camera, FillsTheViewAtTheEndOfADrawing) {
  Camera camera = camera_on({0, 0, 300, 5000});
  camera.bring_into_view({0, 4970, 80, 30});
  camera.skip_to_goal();
  EXPECT_NEAR(camera.visible().bottom(), 5000, 40);
  EXPECT_EQ(camera.visible().center().x, 150);
}

TEST(Camera, CannotLoseTheDrawing) {
  const Rect drawing{0, 0, 300, 2000};
  Camera camera = camera_on(drawing);
  camera.scroll({-1e5, 1e5});
  camera.skip_to_goal();
  EXPECT_TRUE(camera.visible().grown(-100).touches(drawing));
}

}  // namespace
}  // namespace shapescope::render
