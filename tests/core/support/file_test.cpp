#include "core/support/file.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "tests/support/testing.h"

namespace shapescope::test {

TEST(File, NamesWhyItCannotBeRead) {
  const ScratchFolder folder;
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.path("absent")); }), "No such file");
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.write("leer-ä", "")); }), "leer-ä is empty");
  EXPECT_PRED2(contains, error_of([&] { MappedFile(folder.path()); }), "is a folder");
}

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

TEST(File, APathStaysInsideItsFolder) {
  const ScratchFolder folder;
  folder.write("model/weights.bin", "w");
  folder.write("model-other/weights.bin", "w");
  std::filesystem::create_symlink(folder.path("model-other"), folder.path("model/link"));
  EXPECT_TRUE(path_inside(folder.path("model"), "weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), "../model-other/weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), "link/weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), "missing/../link/weights.bin"));
  EXPECT_FALSE(path_inside(folder.path("model"), folder.path("model-other/weights.bin")));
}

TEST(File, APartBeyondTheEndIsAbsent) {
  const ScratchFolder folder;
  const std::string path = folder.write("bytes", "abcdef");
  EXPECT_EQ(read_file_part(path, 2, 3), "cde");
  EXPECT_EQ(read_file_part(path, 4, 3), std::nullopt);
}

}  // namespace shapescope::test
