#include "app/gui/settings.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/support/error.h"
#include "core/support/file.h"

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

}  // namespace

void Settings::remember(const std::string& path) {
  const std::string whole = std::filesystem::absolute(path).lexically_normal().string();
  std::erase(recent_files, whole);
  recent_files.insert(recent_files.begin(), whole);
  if (recent_files.size() > kMostRecentFiles) recent_files.pop_back();
}

SettingsFile::SettingsFile() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  if (config != nullptr && config[0] == '/') {
    path_ = fmt::format("{}/shapescope/settings.json", config);
  } else if (home != nullptr) {
    path_ = fmt::format("{}/.config/shapescope/settings.json", home);
  }
}

Settings SettingsFile::load(std::string& complaint) {
  std::error_code error;
  if (!std::filesystem::exists(path_, error)) return stored_;
  try {
    const auto json = nlohmann::json::parse(MappedFile(path_).bytes());
    if (json.at("version").get<int>() <= kSettingsVersion) return stored_ = settings_from(json);
    complaint = fmt::format("{} is from a newer shapescope, so it is neither read nor changed.", path_);
    path_.clear();
  } catch (const std::exception&) {
    std::string aside = path_ + ".damaged";
    for (int copy = 2; std::filesystem::exists(aside, error); ++copy) aside = fmt::format("{}.damaged-{}", path_, copy);
    std::filesystem::rename(path_, aside, error);
    complaint = fmt::format("The settings could not be read. The file is kept as {}.", error ? path_ : aside);
    if (error) path_.clear();
  }
  return stored_;
}

void SettingsFile::save(const Settings& settings) {
  if (path_.empty() || settings == stored_) return;
  const nlohmann::json json{{"version", kSettingsVersion},
                            {"theme", settings.theme == ui::Theme::kDark ? "dark" : "light"},
                            {"scale", settings.scale},
                            {"recent_files", settings.recent_files},
                            {"numbers", settings.numbers}};
  // A failure leaves the path empty, so that it is reported once.
  const std::string path = std::exchange(path_, {});
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder_of(path), reported_by_the_write);
  write_file(path, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  path_ = path;
  stored_ = settings;
}

}  // namespace shapescope::gui
