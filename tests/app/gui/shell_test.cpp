#include <gtest/gtest.h>

#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(Window, ListsTheKeysOnF1) {
  App app;
  app.press("F1");
  EXPECT_TRUE(app.shows("Open a model or an image", "Dialog"));
  app.press("Escape");
  EXPECT_TRUE(app.hides("Everywhere"));
}

TEST(Window, ExplainsAControlWhenThePointerRestsOnIt) {
  App app;
  app.hover(app.find("Theme").at());
  EXPECT_TRUE(app.shows("Switch light and dark", "Tooltip"));
}

TEST(Window, TheFileDialogWalksFoldersAndNamesAMissingFile) {
  const ScratchFolder folder;
  folder.write("50% ##odd.onnx", "x");
  App app;
  app.choose("File", "Open…");
  app.answer_dialog(folder.path());
  EXPECT_TRUE(app.shows("50% ##odd.onnx", "Files"));
  app.answer_dialog("absent.onnx");
  EXPECT_TRUE(app.shows("does not exist", "Dialog"));
  app.click("Cancel");
  EXPECT_FALSE(app.has_control("File name"));
}

TEST(Window, KeepsItsThemeAndScaleBetweenRuns) {
  const ScratchFolder config;
  int tall = 0;
  {
    App app({}, config.path());
    app.choose("View", "Dark");
    app.choose("View", "150%");
    tall = app.find("Menu bar").bottom;
    EXPECT_EQ(app.quit(), 0);
  }
  EXPECT_TRUE(contains(file_contents(config.path("shapescope/settings.json")), "\"dark\""));
  EXPECT_GT(tall, 55);
  EXPECT_EQ(App({}, config.path()).find("Menu bar").bottom, tall);
}

}  // namespace
}  // namespace shapescope::test
