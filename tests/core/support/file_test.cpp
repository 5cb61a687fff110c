#include "core/support/os/file.h"

#include <gtest/gtest.h>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <csignal>
#include <filesystem>
#include <future>

#include "core/support/error.h"
#include "core/support/os/file_watch.h"
#include "tests/support/testing.h"

namespace shapescope::test {

TEST(File, NamesWhyItCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.path("absent")); }), "No such file");
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.write("leer-ä", "")); }), "leer-ä is empty");
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.path()); }), "is a folder");
}

TEST(File, AFolderIsWrittenWholeOrNotAtAll) {
  const ScratchFolder folder;
  write_folder(folder.path("site"), {{"index.html", "page"}, {"课/模型", "model"}});
  EXPECT_EQ(file_contents(folder.path("site/课/模型")), "model");
  EXPECT_PRED2(contains, error_of([&] { write_folder(folder.path("site"), {{"index.html", "other"}}); }), "exists");
  EXPECT_EQ(file_contents(folder.path("site/index.html")), "page");
  EXPECT_PRED2(contains, error_of([&] { write_folder(folder.path("half"), {{"a", "file"}, {"a/b", "under a file"}}); }),
               "cannot write");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, AWatchNoticesAFileThatIsReplaced) {
  const ScratchFolder folder;
  std::promise<void> told;
  const FileWatch watch(folder.write("out/model", "earlier"), [&] { told.set_value(); });
  EXPECT_FALSE(watch.changed());
  folder.write("out/model", "a later one");
  ASSERT_EQ(told.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_TRUE(watch.changed());
}

// Windows has no limit on file sizes, and lets nobody truncate a mapped file.
#ifndef _WIN32
TEST(File, AFailedWriteLeavesTheEarlierFileAndNoOther) {
  const ScratchFolder folder;
  const std::string path = folder.write("result", "earlier");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full_disk{100, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const std::string message = error_of([&] { write_file(path, std::string(1000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);

  EXPECT_PRED2(contains, message, "cannot write");
  EXPECT_EQ(file_contents(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, AWriterThatIsKilledLeavesNoDraft) {
  const ScratchFolder folder;
  const std::string path = folder.write("result", "earlier");
  const auto write_past_the_limit = [&] {
    const rlimit small{100, 100};
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &small);
    std::signal(SIGXFSZ, SIG_DFL);
    write_file(path, std::string(1000, 'x'));
  };
  EXPECT_EXIT(write_past_the_limit(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(file_contents(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, TruncationWhileItIsReadIsAnError) {
  const ScratchFolder folder;
  const std::string path = folder.write("large", std::string(5 << 20, 'x'));
  const MappedFile file(path);
  const auto last_byte = [&] { return file.bytes().back(); };
  EXPECT_EQ(file.read(last_byte), 'x');
  std::filesystem::resize_file(path, 10);
  EXPECT_PRED2(contains, error_of([&] { file.read(last_byte); }), "changed while it was read");
  EXPECT_PRED2(contains, error_of([&] { file.read([]() -> int { fail("damaged"); }); }), "changed while it was read");
}
#endif

TEST(File, AReadOnlyFileIsNotReplaced) {
  const ScratchFolder folder;
  const std::string path = folder.write("result", "earlier");
  std::filesystem::permissions(path, std::filesystem::perms::owner_read);
  EXPECT_PRED2(contains, error_of([&] { write_file(path, "later"); }), "read-only");
  EXPECT_EQ(file_contents(path), "earlier");
}

TEST(File, AWriteGoesThroughALink) {
  if (!test::can_make_links()) GTEST_SKIP() << "no links can be made here";
  const ScratchFolder folder;
  std::filesystem::create_symlink("target", folder.path("link"));
  for (const char* text : {"first", "second"}) {
    write_file(folder.path("link"), text);
    EXPECT_EQ(file_contents(folder.path("target")), text);
  }
}

TEST(File, ASmallFileIsReadAsItWasWhenOpened) {
  const ScratchFolder folder;
  const MappedFile file(folder.write("small", "earlier"));
  std::filesystem::resize_file(folder.path("small"), 0);
  EXPECT_EQ(file.read([&] { return file.bytes(); }), "earlier");
}

TEST(File, APathStaysInsideItsFolder) {
  const ScratchFolder folder;
  folder.write("model/weights.bin", "w");
  folder.write("model-other/weights.bin", "w");
  EXPECT_TRUE(path_inside(folder.path("model"), "weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), "../model-other/weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), folder.path("model-other/weights.bin")));
  EXPECT_FALSE(path_inside(folder.path("model"), "/model/weights.bin"));
  if (!can_make_links()) return;
  std::filesystem::create_symlink(folder.path("model-other"), folder.path("model/link"));
  EXPECT_FALSE(path_inside(folder.path("model"), "link/weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), "missing/../link/weights.bin"));
}

TEST(File, APartBeyondTheEndIsAbsent) {
  const ScratchFolder folder;
  const std::string path = folder.write("bytes", "abcdef");
  EXPECT_EQ(read_file_part(path, 2, 3), "cde");
  EXPECT_EQ(read_file_part(path, 4, 3), std::nullopt);
}

}  // namespace shapescope::test
