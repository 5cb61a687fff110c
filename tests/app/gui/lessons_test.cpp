#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "app/gui/lessons/lesson.h"
#include "app/gui/lessons/sharing.h"
#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

TEST(Lessons, EveryShippedStepShows) {
  ASSERT_EQ(gui::shipped_lessons().size(), 5);
  App app({"--present"});
  for (const gui::Lesson& lesson : gui::shipped_lessons()) {
    app.press("ctrl+k");
    app.fill("Command", lesson.title, "Dialog");
    for (const gui::LessonStep& step : lesson.steps) {
      ASSERT_TRUE(app.shows(step.caption, "Caption"));
      if (!step.answer.empty()) {
        EXPECT_TRUE(app.hides(step.answer));
        app.press("Next");
        EXPECT_TRUE(app.shows(step.answer, "Caption"));
      }
      EXPECT_EQ(app.texts("Messages"), std::vector<std::string>()) << step.caption;
      app.press("Next");
    }
  }
  EXPECT_EQ(app.quit(), 0);
}

TEST(Lessons, CarryTheirModelsEditsAndSteps) {
  const ScratchFolder folder;
  const std::string model = folder.write("réseau.onnx", file_contents(source_path("assets/models/lenet.onnx")));
  {
    App app({model, "--input", "1,1,28,28", "--view", "table"});
    app.press("ctrl+m");
    app.fill("Caption", "Why does %s fail?##", "Dialog");
    app.click("pad conv1 by 2", "Problems");
    app.press("ctrl+3");
    app.press("ctrl+q");
    app.click("Cancel", "Dialog");
    app.press("ctrl+s");
    app.answer_dialog(folder.path("mine"));
    EXPECT_TRUE(app.shows("mine.lesson", "Messages"));
    EXPECT_EQ(app.quit(), 0);
  }
  std::filesystem::remove(model);
  std::filesystem::rename(folder.path("mine.lesson"), folder.path("mine.ZIP"));
  App app({folder.path("mine.ZIP")});
  EXPECT_TRUE(app.shows("Why does %s fail?##", "Caption"));
  EXPECT_TRUE(app.has_control("Tapes picture") || app.has_control("Elements"));
  app.press("ctrl+1");
  EXPECT_TRUE(app.shows("1×6×28×28"));
  app.press("Prior");
  EXPECT_TRUE(app.shows("1 error", "Problems"));
}

TEST(Lessons, ALinkHoldsTypedTextButNoOpenedFile) {
  const auto text = std::make_shared<const std::string>("model = nn.Linear(3, 4)");
  gui::TabState state{{.sources = {{source_path("assets/models/lenet.onnx")}}}};
  EXPECT_PRED2(contains, error_of([&] { gui::lesson_for_link("shapes", state); }), "no file such as lenet.onnx");

  // Nor does it hold one that came inside a lesson, whatever its format.
  const auto keras = std::make_shared<const std::string>(R"({"class_name": "Sequential"})");
  const gui::TabState carried{{.sources = {{.path = "model.json", .bytes = *keras, .owner = keras}}}};
  EXPECT_PRED2(contains, error_of([&] { gui::lesson_for_link("shapes", carried); }), "no file such as model.json");

  state.push_back({.sources = {{.path = "network.py", .bytes = *text, .owner = text}}});
  state.back().add("input", "5,3");
  const gui::TabState linked = gui::read_lesson(gui::lesson_for_link("shapes", state), "").tabs.at("shapes");
  ASSERT_EQ(linked.size(), 1);
  EXPECT_EQ(linked[0].sources.at(0).bytes, *text);
  EXPECT_EQ(linked[0].arguments.value("input"), "5,3");
}

TEST(Lessons, ReachNoOtherFolderAndNameWhatIsWrong) {
  const auto error_in = [](const std::string& rest) {
    return error_of([&] { gui::read_lesson(R"({"format": "shapescope lesson", )" + rest + "}", "folder"); });
  };
  EXPECT_EQ(error_in(R"("version": 1)"), "");
  EXPECT_TRUE(contains(error_in(R"("version": 2)"), "format version 2"));
  EXPECT_TRUE(contains(error_in(R"("version": 1, "steps": [7])"), "damaged"));
  for (const char* name : {"../x.onnx", "/x.onnx", "a\\\\x.onnx", ".hidden"}) {
    EXPECT_TRUE(contains(
        error_in(fmt::format(R"("version": 1, "tabs": {{"shapes": [{{"files": [{{"name": "{}"}}]}}]}})", name)),
        "no plain name"));
  }
}

TEST(Lessons, DamagedOnesGiveOnlyErrors) {
  const std::string whole = file_contents(source_path("assets/lessons/5-resize.lesson"));
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = whole;
    text[random() % text.size()] = "[]{}\"0,:x"[random() % 9];
    refused += error_of([&] { gui::read_lesson(text, ""); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 20);
}

TEST(Keyboard, ReachesTheStartPageSlidersAndPresenting) {
  App app(std::vector<std::string>{});
  app.press("Tab");
  EXPECT_TRUE(app.shows("Focus: Start page"));
  app.press("Tab");
  app.press("Return");
  EXPECT_TRUE(app.shows("Compare two models…", "Menu"));
  app.press("Escape");

  app.press("ctrl+k");
  app.fill("Command", "convolution arith", "Dialog");
  app.press("F11");
  EXPECT_TRUE(app.hides("Inputs"));
  app.press("ctrl+k");
  app.fill("Command", "on screen stride", "Dialog");
  app.press("Right");
  EXPECT_TRUE(app.shows("stride s = 2", "Sliders"));
  app.press("F11");
  EXPECT_TRUE(app.shows("Inputs"));
}

}  // namespace
}  // namespace shapescope::test
