#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "core/support/text.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

TEST(Layering, EachFolderOfTheCoreUsesOnlyThoseAboveItAndNoWindowLibrary) {
  const std::vector<std::string_view> order{"support", "dim",   "tensor",  "layout",   "image",  "resize",
                                            "ops",     "graph", "formats", "analysis", "drawing"};
  int includes = 0;
  for (auto folder = order.begin(); folder != order.end(); ++folder) {
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(test::source_path("core/" + std::string(*folder)))) {
      const std::string text = file.is_regular_file() ? test::file_contents(file.path()) : "";
      for (const std::string_view line : split(text, '\n')) {
        if (!line.starts_with("#include ")) continue;
        for (const char* banned : {"\"app/", "imgui", "GLFW", "glad"})
          EXPECT_FALSE(test::contains(line, banned)) << file.path();
        if (!line.starts_with("#include \"core/")) continue;
        EXPECT_LE(std::ranges::find(order, split(line, '/')[1]), folder) << file.path() << " has " << line;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 100);
}

}  // namespace
}  // namespace shapescope
