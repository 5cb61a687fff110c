#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/gui/ui/theme.h"

namespace shapescope::gui {

inline constexpr float kLeastScale = 0.75F;
inline constexpr float kGreatestScale = 3;

struct Settings {
  ui::Theme theme = ui::Theme::kLight;
  float scale = 0;  // 0 follows the monitor
  std::vector<std::string> recent_files;
  std::map<std::string, float> numbers;  // panel sizes and the like
  // Those of `numbers` that the file did not have, as they began. Not stored: a default is no choice of the user's.
  std::map<std::string, float> default_numbers;

  void remember(const std::string& path);
  bool operator==(const Settings&) const = default;
};

// settings.json in a folder of ours under settings_folder().
class SettingsFile {
 public:
  SettingsFile();

  // The defaults if there is no file, or if it cannot be used; `complaint` then says what became of it.
  Settings load(std::string& complaint);
  // Adds what changed since the last load or save to what the file holds now, which another window may have written.
  // Throws Error, once.
  void save(const Settings& settings);

 private:
  Settings read(std::string& complaint);

  std::string path_;  // empty where nothing may be written
  Settings saved_;
};

}  // namespace shapescope::gui
