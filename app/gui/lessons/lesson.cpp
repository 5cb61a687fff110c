#include "app/gui/lessons/lesson.h"

#include <filesystem>

#include "app/assets.h"
#include "core/formats/common/json.h"
#include "core/report/json.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip.h"
#include "core/support/zip_writer.h"

namespace shapescope::gui {
namespace {

constexpr const char* kLessonFormat = "shapescope lesson";
constexpr const char* kLessonMember = "lesson.json";
constexpr size_t kMostLessonTextBytes = size_t{16} << 20;
constexpr size_t kMostCaptionBytes = 4000;

class LessonReader {
 public:
  LessonReader(std::string_view bytes, std::string folder) : bytes_(bytes), folder_(std::move(folder)) {
    if (is_zip(bytes)) archive_.emplace(bytes);
  }

  Lesson read() {
    if (!archive_ && bytes_.size() > kMostLessonTextBytes)
      fail("the lesson's text is past the limit of {}", short_bytes(kMostLessonTextBytes));
    const nlohmann::json root = read_json(
        archive_ ? archive_->read(kLessonMember, kMostLessonTextBytes) : std::string(bytes_), "this is no lesson");
    if (root.value("format", "") != kLessonFormat) fail("this is no lesson");
    if (const auto version = root.at("version").get<int64_t>(); version != kLessonVersion)
      fail("the lesson is of format version {}, and this program reads version {}", version, kLessonVersion);
    Lesson lesson{
        .title = words_in(root, "title"), .summary = words_in(root, "summary"), .front = root.value("front", "")};
    const nlohmann::json steps = root.value("steps", nlohmann::json::array());
    if (steps.size() > kMostLessonSteps) fail("the lesson has more than the limit of {} steps", kMostLessonSteps);
    for (const nlohmann::json& step : steps)
      lesson.steps.push_back(
          {words_in(step, "caption"), words_in(step, "answer"), step.at("tab"), state_of(step.at("state"))});
    const nlohmann::json tabs = root.value("tabs", nlohmann::json::object());
    for (auto tab = tabs.begin(); tab != tabs.end(); ++tab) lesson.tabs[tab.key()] = state_of(*tab);
    lesson.step = std::min(root.value("step", size_t{0}), std::max<size_t>(lesson.steps.size(), 1) - 1);
    return lesson;
  }

 private:
  static std::string words_in(const nlohmann::json& object, const char* key) {
    std::string words = object.value(key, "");
    if (words.size() > kMostCaptionBytes) fail("a {} is longer than the limit of {} bytes", key, kMostCaptionBytes);
    return words;
  }

  TabState state_of(const nlohmann::json& documents) {
    if (documents.size() > kMostLessonDocuments)
      fail("a tab has more than the limit of {} open files", kMostLessonDocuments);
    TabState state;
    for (const nlohmann::json& document : documents) {
      DocumentState& own = state.emplace_back();
      for (const nlohmann::json& file : document.value("files", nlohmann::json::array()))
        own.sources.push_back(source_of(file));
      for (const std::string option : document.value("options", nlohmann::json::array())) {
        const size_t sign = std::min(option.find('='), option.size());
        own.add(option.substr(0, sign), option.substr(std::min(sign + 1, option.size())));
      }
    }
    return state;
  }

  Source source_of(const nlohmann::json& file) {
    Source source{.entry_point = file.value("entry point", "")};
    if (file.contains("sample")) {
      source.path = file.at("sample");
      const auto sample = ranges::find(embedded_assets(), source.path, &EmbeddedFile::name);
      if (sample == embedded_assets().end())
        fail("the lesson needs the sample '{}', which this program lacks", printable(source.path));
      source.bytes = sample->bytes;
      return source;
    }
    // Only a name, so that a lesson can neither reach other files nor tell where its author keeps them.
    source.path = file.at("name");
    if (source.path.empty() || source.path.starts_with('.') ||
        source.path.find_first_of(std::string_view("/\\:\0", 4)) != std::string::npos)
      fail("the lesson names the file '{}', which is no plain name", printable(source.path));
    if (!file.contains("inside")) {
      source.path = (std::filesystem::path(folder_) / source.path).string();
      return source;
    }
    if (!archive_) fail("the lesson should hold '{}', but is no archive", printable(source.path));
    std::shared_ptr<const std::string>& carried = carried_[file.at("inside")];
    if (!carried) {
      carried = std::make_shared<const std::string>(archive_->read(file.at("inside"), kMostCarriedFileBytes));
      if ((unpacked_ += carried->size()) > kMostLessonBytes)
        fail("the lesson's files are past the limit of {}", short_bytes(kMostLessonBytes));
    }
    if (carried->empty()) fail("the lesson's '{}' is empty", printable(source.path));
    source.owner = carried;
    source.bytes = *carried;
    return source;
  }

  std::string_view bytes_;
  std::string folder_;
  std::optional<ZipArchive> archive_;
  std::map<std::string, std::shared_ptr<const std::string>> carried_;  // by member
  size_t unpacked_ = 0;
};

class LessonWriter {
 public:
  WrittenLesson write(const Lesson& lesson) {
    report::Json root{{"format", kLessonFormat},   {"version", kLessonVersion}, {"title", lesson.title},
                      {"summary", lesson.summary}, {"front", lesson.front},     {"step", lesson.step}};
    for (const auto& [name, state] : lesson.tabs) root["tabs"][name] = json_of(state);
    for (const LessonStep& step : lesson.steps)
      root["steps"].push_back(
          {{"caption", step.caption}, {"answer", step.answer}, {"tab", step.tab}, {"state", json_of(step.state)}});
    members_.front().second = report::json_text(root, 1);
    written_.bytes = zip_archive_of(members_);
    // Nothing is saved that cannot be opened again.
    read_lesson(written_.bytes, "");
    return std::move(written_);
  }

 private:
  report::Json json_of(const TabState& state) {
    report::Json documents = report::Json::array();
    for (const DocumentState& own : state) {
      report::Json document = report::Json::object();
      for (const Source& source : own.sources) document["files"].push_back(json_of(source));
      for (const auto& [option, value] : own.arguments.options)
        document["options"].push_back(value.empty() ? option : option + "=" + value);
      documents.push_back(std::move(document));
    }
    return documents;
  }

  // The member that holds it; empty for a folder, or a file that is too large.
  std::string carry(const Source& source) {
    const auto known = ranges::find_if(sources_, [&](const auto& each) { return same_file(each.first, source); });
    if (known != sources_.end()) return known->second;
    std::error_code is_folder;
    const uintmax_t size =
        source.is_in_memory() ? source.bytes.size() : std::filesystem::file_size(source.path, is_folder);
    const bool fits =
        !is_folder && size > 0 && size <= std::min(kMostCarriedFileBytes, kMostLessonBytes - carried_bytes_);
    if (fits) {
      carried_bytes_ += size;
      std::optional<std::string> bytes =
          source.is_in_memory() ? std::string(source.bytes) : read_file_part(source.path, 0, size);
      if (!bytes) fail("{} can no longer be read", source.path);
      members_.emplace_back(fmt::format("files/{}", members_.size()), *std::move(bytes));
    } else {
      if (!written_.left_beside.try_emplace(name_of(source), source.path).second)
        fail("two files that are too large to travel inside the lesson are both called {}", printable(name_of(source)));
    }
    return sources_.emplace_back(source, fits ? members_.back().first : "").second;
  }

  static bool same_file(Source a, const Source& b) {
    a.entry_point = b.entry_point;
    return same_source(a, b);
  }

  static std::string name_of(const Source& source) {
    return file_name_of((std::filesystem::path(source.path) / "").parent_path().string());
  }

  report::Json json_of(const Source& source) {
    report::Json file;
    if (source.is_in_memory() && !source.owner) {
      file["sample"] = source.path;
    } else {
      file["name"] = name_of(source);
      if (const std::string member = carry(source); !member.empty()) file["inside"] = member;
    }
    if (!source.entry_point.empty()) file["entry point"] = source.entry_point;
    return file;
  }

  std::vector<std::pair<std::string, std::string>> members_{{kLessonMember, ""}};
  std::vector<std::pair<Source, std::string>> sources_;
  size_t carried_bytes_ = 0;
  WrittenLesson written_;
};

}  // namespace

bool is_lesson_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  const std::string start = read_file_part(path, 0, 96).value_or("");
  return extension_of(path) == ".lesson" || mentions(start, is_zip(start) ? kLessonMember : kLessonFormat);
}

Lesson read_lesson(std::string_view bytes, const std::string& folder) {
  try {
    return LessonReader(bytes, folder).read();
  } catch (const nlohmann::json::exception& error) {
    fail_on_json("the lesson is damaged", error);
  }
}

WrittenLesson write_lesson(const Lesson& lesson) { return LessonWriter().write(lesson); }

const std::vector<Lesson>& shipped_lessons() {
  static const std::vector<Lesson> lessons = [] {
    std::vector<Lesson> read;
    for (const EmbeddedFile& file : embedded_assets()) {
      if (file.name.ends_with(".lesson")) read.push_back(read_lesson(file.bytes, ""));
    }
    return read;
  }();
  return lessons;
}

}  // namespace shapescope::gui
