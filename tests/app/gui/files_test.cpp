#include <gtest/gtest.h>

#include <filesystem>
#include <future>
#include <thread>

#include "app/gui/shell/worker.h"
#include "tests/app/gui/app_driver.h"

namespace shapescope::test {
namespace {

std::string sample_model(const std::string& name) { return file_contents(source_path("assets/models/" + name)); }

TEST(Files, TheWatchOutlivesTheFoldersAboveTheModel) {
  const ScratchFolder folder;
  App app({folder.write("run/export/model.onnx", sample_model("lenet.onnx")), "--view", "table"});
  std::filesystem::remove_all(folder.path("run"));
  EXPECT_TRUE(app.shows("N×6×28×28", "Table"));
  folder.write("run/export/model.onnx", sample_model("resnet.onnx"));
  EXPECT_TRUE(app.shows("stem", "Table"));

  folder.write("next/export/model.onnx", sample_model("lenet.onnx"));
  std::filesystem::rename(folder.path("run"), folder.path("earlier"));
  std::filesystem::create_directory_symlink("next", folder.path("run"));
  EXPECT_TRUE(app.shows("N×6×28×28", "Table"));
  folder.write("next/export/model.onnx", sample_model("resnet.onnx"));
  EXPECT_TRUE(app.shows("stem", "Table"));
}

TEST(Files, TwoWindowsKeepEachOthersSettings) {
  const ScratchFolder config;
  App first({source_path("assets/models/lenet.onnx")}, config.path());
  App second({source_path("assets/models/unet.onnx")}, config.path());
  first.choose("View", "Dark");
  first.click("Table");
  second.choose("View", "150%");
  EXPECT_EQ(first.quit(), 0);
  EXPECT_EQ(second.quit(), 0);
  const std::string stored = file_contents(config.path("shapescope/settings.json"));
  for (const char* part : {"\"dark\"", "\"scale\": 1.5", "\"shapes.view\": 1", "lenet.onnx", "unet.onnx"}) {
    EXPECT_PRED2(contains, stored, part);
  }
}

TEST(Files, QueuedWorkAllRunsInOrder) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::vector<int> done;
  gui::Worker worker;
  for (const int index : {0, 1, 2}) {
    const auto work = [released, index](const std::stop_token&) {
      released.wait();
      return index;
    };
    worker.enqueue(work, [&](int finished) { done.push_back(finished); });
  }
  release.set_value();
  for (; worker.busy(); std::this_thread::yield()) gui::Worker::deliver_all();
  EXPECT_EQ(done, (std::vector{0, 1, 2}));
}

}  // namespace
}  // namespace shapescope::test
