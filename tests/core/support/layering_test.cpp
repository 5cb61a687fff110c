#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/support/ranges.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

struct Include {
  std::string file;
  std::string header;
};

std::vector<Include> includes_under(const std::string& folder) {
  std::vector<Include> includes;
  for (const auto& file : std::filesystem::recursive_directory_iterator(test::source_path(folder))) {
    const std::string text = file.is_regular_file() ? test::file_contents(file.path().string()) : "";
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("#include "))
        includes.push_back({file.path().generic_string(), std::string(line.substr(line.find(' ') + 2))});
    }
  }
  EXPECT_FALSE(includes.empty()) << folder;
  return includes;
}

TEST(Layering, EachFolderOfTheCoreUsesOnlyWhatIsListed) {
  const std::map<std::string, std::string> allowed{
      {"support", ""},
      {"script", "support"},
      {"dim", "support"},
      {"tensor", "support dim"},
      {"layout", "support tensor"},
      {"image", "support tensor"},
      {"resize", "support script tensor image"},
      {"ops", "support dim tensor"},
      {"graph", "support dim tensor ops"},
      {"run", "support dim tensor ops graph"},
      {"formats", "support script dim tensor ops graph"},
      {"builder", "support script ops graph formats"},
      {"analysis", "support dim ops graph"},
      {"diff", "support tensor image resize ops graph run analysis"},
      {"render", "support image"},
      {"figures", "support tensor layout image resize ops graph run analysis diff render"},
      {"report", "support tensor layout image resize ops graph run analysis diff figures"},
      {"include", "support layout image resize graph run formats analysis"},
  };
  for (const auto& entry : std::filesystem::directory_iterator(test::source_path("core"))) {
    if (!entry.is_directory()) continue;
    const std::string folder = entry.path().filename().string();
    ASSERT_TRUE(allowed.contains(folder)) << folder;
    const std::vector<std::string_view> others = split(allowed.at(folder), ' ');
    for (const auto& [file, header] : includes_under("core/" + folder)) {
      EXPECT_FALSE(header.starts_with("app/")) << file;
      if (!header.starts_with("core/")) continue;
      const std::string_view used = split(header, '/')[1];
      EXPECT_TRUE(used == folder || ranges::count(others, used) > 0) << file << " has " << header;
    }
  }
}

TEST(Layering, OnlyOneFolderKnowsTheOperatingSystem) {
  for (const char* folder : {"core", "app"}) {
    for (const auto& [file, header] : includes_under(folder)) {
      const bool of_system =
          header.starts_with("sys/") || header.starts_with("emscripten") ||
          is_one_of(header, {"windows.h>", "unistd.h>", "fcntl.h>", "poll.h>", "dlfcn.h>", "malloc.h>", "getopt.h>"});
      // The stand-in for the console is a program of its own.
      EXPECT_TRUE(!of_system || mentions(file, "core/support/os/") || file.ends_with("windows/console.cpp"))
          << file << " has " << header;
    }
  }
}

TEST(Layering, TheWindowKnowsNoCommand) {
  for (const auto& [file, header] : includes_under("app/gui")) EXPECT_FALSE(header.starts_with("app/cli/")) << file;
}

TEST(Layering, TheCoreAndTheCommandsKnowNoWindow) {
  for (const char* folder : {"core", "app/flags", "app/cli"}) {
    for (const auto& [file, header] : includes_under(folder)) {
      for (const char* banned : {"app/gui/", "imgui", "GLFW", "glad"}) EXPECT_FALSE(mentions(header, banned)) << file;
    }
  }
}

TEST(Layering, NoReaderUsesAnother) {
  for (const auto& reader : std::filesystem::directory_iterator(test::source_path("core/formats"))) {
    if (!reader.is_directory()) continue;
    const std::string own = "core/formats/" + reader.path().filename().string();
    for (const auto& [file, header] : includes_under(own)) {
      const bool of_a_reader = header.starts_with("core/formats/") && split(header, '/').size() > 3;
      const bool is_shared = is_one_of(split(header, '/')[of_a_reader ? 2 : 0], {"common", "aten", "tf_ops"});
      // Keras code is read by handing the Keras reader a configuration.
      if (own == "core/formats/source" && header.starts_with("core/formats/keras/keras.h")) continue;
      EXPECT_TRUE(!of_a_reader || header.starts_with(own + "/") || is_shared) << file << " has " << header;
    }
  }
}

// The linker would silently take one's members for the other's.
TEST(Layering, NoTwoHeadersDefineOneType) {
  std::map<std::string, std::string> headers;
  for (const auto& file : std::filesystem::recursive_directory_iterator(test::source_path("core"))) {
    const std::string text = file.path().extension() == ".h" ? test::file_contents(file.path().string()) : "";
    std::string_view scope;
    for (const std::string_view line : split(text, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      if (words.size() < 3 || words.back() != "{") continue;
      if (words[0] == "namespace") scope = words[1];
      if (words[0] != "struct" && words[0] != "class") continue;
      const auto [first, is_new] =
          headers.emplace(std::string(scope) + "::" + std::string(words[1]), file.path().string());
      EXPECT_TRUE(is_new) << first->first << " is in " << first->second << " and " << file.path();
    }
  }
  EXPECT_TRUE(headers.contains("shapescope::Dim"));
}

}  // namespace
}  // namespace shapescope
