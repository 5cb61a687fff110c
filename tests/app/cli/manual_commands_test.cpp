#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "app/cli/program.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

struct ShownCommand {
  std::vector<std::string> words;
  std::vector<std::string> output;  // in pieces, between the lines of "..."
};

// The manual wraps long lines, so only the words are compared.
std::string single_spaced(const std::string& text) {
  std::istringstream in(text);
  std::string spaced;
  for (std::string word; in >> word;) spaced += " " + word;
  return spaced;
}

// A line after "$ " is followed by its output.
std::vector<ShownCommand> commands_on(const fs::path& page) {
  std::vector<ShownCommand> shown;
  std::istringstream in(test::file_contents(page.string()));
  bool fenced = false;
  bool in_output = false;
  for (std::string line, rest; std::getline(in, line);) {
    while (line.ends_with('\\') && std::getline(in, rest)) line = line.substr(0, line.size() - 1) + rest;
    if (trimmed(line).starts_with("```")) {
      fenced = !fenced;
      in_output = false;
    } else if (fenced && (line.starts_with("shapescope ") || line.starts_with("$ shapescope "))) {
      in_output = line.starts_with('$');
      const std::string typed = single_spaced(line.substr(0, line.find(" #")).substr(in_output ? 2 : 0));
      const std::vector<std::string_view> words = split(typed, ' ');
      shown.push_back({{words.begin() + 2, words.end()}, {""}});
    } else if (in_output) {
      line == "..." ? static_cast<void>(shown.back().output.emplace_back())
                    : static_cast<void>(shown.back().output.back() += single_spaced(line));
    }
  }
  return shown;
}

TEST(Manual, CommandsDoWhatThePagesShow) {
  const test::ScratchFolder folder;
  const fs::path earlier = fs::current_path();
  for (const char* name : {"assets", "docs", "tests"})
    fs::copy(test::source_path(name), folder.path(name), fs::copy_options::recursive);
  fs::current_path(folder.path());
  int run = 0;
  for (const fs::directory_entry& page : fs::directory_iterator(test::source_path("docs"))) {
    if (page.path().extension() != ".md") continue;
    for (const auto& [words, output] : commands_on(page)) {
      if (ranges::count(cli::all_commands(), words.at(0), &flags::Command::name) == 0) continue;
      const test::Outcome outcome = test::run_cli(words);
      // An example about the reader's own file must get as far as looking for it.
      if (output == std::vector<std::string>{""} && test::contains(outcome.err, "No such file")) continue;
      EXPECT_NE(outcome.status, 2) << page.path() << ": " << outcome.err;
      for (const std::string& piece : output)
        EXPECT_TRUE(test::contains(single_spaced(outcome.out), piece)) << page.path() << ":" << piece << "\n"
                                                                       << outcome.out;
      ++run;
    }
  }
  fs::current_path(earlier);
  EXPECT_GE(run, 10);
}

}  // namespace
}  // namespace shapescope
