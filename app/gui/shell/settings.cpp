#include "app/gui/shell/settings.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/folders.h"

namespace shapescope::gui {
namespace {

constexpr int kSettingsVersion = 1;
constexpr size_t kMostRecentFiles = 10;

Settings settings_from(const nlohmann::json& json) {
  Settings settings;
  settings.theme = json.value("theme", "light") == "dark" ? ui::Theme::kDark : ui::Theme::kLight;
  settings.scale = json.value("scale", 0.0F);
  if (settings.scale != 0) settings.scale = std::clamp(settings.scale, kLeastScale, kGreatestScale);
  settings.recent_files = json.value("recent_files", settings.recent_files);
  settings.recent_files.resize(std::min(settings.recent_files.size(), kMostRecentFiles));
  settings.numbers = json.value("numbers", settings.numbers);
  for (auto& [name, number] : settings.numbers) number = std::clamp(number, -1e7F, 1e7F);
  return settings;
}

// How many files at the front of `after` were opened since `before`.
size_t newly_opened(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  size_t count = after.size();
  // The others keep their order, so they are a subsequence of the earlier list.
  for (auto place = before.rbegin(); count > 0; --count) {
    place = std::find(place, before.rend(), after[count - 1]);
    if (place == before.rend()) break;
  }
  return count;
}

Settings with_changes(Settings stored, const Settings& before, const Settings& after) {
  if (after.theme != before.theme) stored.theme = after.theme;
  if (after.scale != before.scale) stored.scale = after.scale;
  for (size_t count = newly_opened(before.recent_files, after.recent_files); count > 0; --count) {
    stored.remember(after.recent_files[count - 1]);
  }
  for (const auto& [name, number] : after.numbers) {
    const auto& earlier = before.numbers.contains(name) ? before.numbers : after.default_numbers;
    if (!earlier.contains(name) || earlier.at(name) != number) stored.numbers[name] = number;
  }
  return stored;
}

}  // namespace

void Settings::remember(const std::string& path) {
  const std::string whole = std::filesystem::absolute(path).lexically_normal().string();
  std::erase(recent_files, whole);
  recent_files.insert(recent_files.begin(), whole);
  if (recent_files.size() > kMostRecentFiles) recent_files.pop_back();
}

SettingsFile::SettingsFile() {
  if (const std::optional<std::string> folder = settings_folder()) path_ = *folder + "/shapescope/settings.json";
}

Settings SettingsFile::load(std::string& complaint) { return saved_ = read(complaint); }

Settings SettingsFile::read(std::string& complaint) {
  std::error_code error;
  if (!std::filesystem::exists(path_, error)) return {};
  try {
    const auto json = nlohmann::json::parse(MappedFile(path_).bytes());
    if (json.at("version").get<int>() <= kSettingsVersion) return settings_from(json);
    complaint = fmt::format("{} is from a newer shapescope, so it is neither read nor changed.", path_);
    path_.clear();
  } catch (const std::exception&) {
    std::string aside = path_ + ".damaged";
    for (int copy = 2; std::filesystem::exists(aside, error); ++copy) aside = fmt::format("{}.damaged-{}", path_, copy);
    std::filesystem::rename(path_, aside, error);
    complaint = fmt::format("The settings could not be read. The file is kept as {}.", error ? path_ : aside);
    if (error) path_.clear();
  }
  return {};
}

void SettingsFile::save(const Settings& settings) {
  if (path_.empty() || settings == saved_) return;
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder_of(path_), reported_by_the_write);
  // Held until the write is done, so that no other window reads in between.
  const FolderLock lock(folder_of(path_));

  std::string complaint;
  const Settings stored = read(complaint);
  if (path_.empty()) throw Error(complaint);
  const Settings merged = with_changes(stored, std::exchange(saved_, settings), settings);
  if (merged == stored) return;
  const nlohmann::json json{{"version", kSettingsVersion},
                            {"theme", merged.theme == ui::Theme::kDark ? "dark" : "light"},
                            {"scale", merged.scale},
                            {"recent_files", merged.recent_files},
                            {"numbers", merged.numbers}};
  // A failure leaves the path empty, so that it is reported once.
  const std::string path = std::exchange(path_, {});
  write_file(path, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  path_ = path;
}

}  // namespace shapescope::gui
