#include "app/gui/lessons/sharing.h"

#include <filesystem>

#include "app/gui/shell/platform.h"
#include "core/formats/common/json.h"
#include "core/report/json.h"
#include "core/support/os/file.h"
#include "core/support/os/folders.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

using SiteFiles = std::vector<std::pair<std::string, std::string>>;

// It lists the page's files, and may name a lesson to open.
constexpr const char* kSiteIndex = "site.json";

// Relative to the program, with a slash at its end.
std::string page_folder() {
  if (kInBrowser) return "";
  for (const char* folder : {"web/", "../share/shapescope/web/", "../dist/web/"}) {
    if (std::error_code error; std::filesystem::exists(beside_program(folder + std::string(kSiteIndex)), error))
      return folder;
  }
  fail(
      "a lesson's folder holds the web page, which is not at {}. `./run package web` builds it; or save the lesson, "
      "open it in the page and export it there",
      beside_program("web"));
}

std::string whole_file(const std::string& path) {
  const MappedFile file(path);
  return file.read([&] { return std::string(file.bytes()); });
}

// A file, or all that is in a folder.
void add_to_site(const std::string& path, const std::string& name, SiteFiles& files) {
  namespace fs = std::filesystem;
  if (!fs::is_directory(path)) return void(files.emplace_back(name, whole_file(path)));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    // A link could lead to anything of the lecturer's, and this is to be published.
    if (entry.is_symlink() || !entry.is_regular_file() || entry.file_size() == 0) continue;
    const std::string inside = entry.path().lexically_relative(path).generic_string();
    if (!mentions("/" + inside, "/.")) files.emplace_back(name + "/" + inside, whole_file(entry.path().string()));
  }
}

}  // namespace

std::string lesson_for_link(const std::string& tab, TabState state) {
  if (state.empty()) fail("Nothing is open in this tab");
  state.erase(state.begin(), state.end() - 1);
  for (const Source& source : state.front().sources) {
    if (!source.is_sample() && extension_of(source.path) != ".py") {
      fail("A link holds typed networks and samples, but no file such as {}. Save a lesson to send that.",
           printable(file_name_of(source.path)));
    }
  }
  WrittenLesson written = write_lesson({.tabs = {{tab, state}}, .front = tab});
  if (written.bytes.size() > kMostLinkedBytes || !written.left_beside.empty())
    fail("A link holds at most {} of text. Save a lesson to send this.", short_bytes(kMostLinkedBytes));
  return std::move(written.bytes);
}

SiteFiles lesson_site(const Lesson& lesson) {
  const std::string page = page_folder();
  nlohmann::json index =
      read_json(whole_file(beside_program(page + kSiteIndex)), "the page's list of files is damaged");
  SiteFiles files;
  for (const std::string name : index.at("files")) files.emplace_back(name, whole_file(beside_program(page + name)));

  WrittenLesson written = write_lesson(lesson);
  const size_t first = files.size();
  files.emplace_back("lesson/lesson.lesson", std::move(written.bytes));
  for (const auto& [name, path] : written.left_beside) add_to_site(path, "lesson/" + name, files);
  index["lesson"] = nlohmann::json::array();
  for (size_t i = first; i < files.size(); ++i) index["lesson"].push_back(files[i].first);
  files.emplace_back(kSiteIndex, report::json_text(index, 1));
  return files;
}

}  // namespace shapescope::gui
