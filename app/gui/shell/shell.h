#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/gui/lessons/course.h"
#include "app/gui/shell/file_dialog.h"
#include "app/gui/shell/palette.h"
#include "app/gui/shell/platform.h"
#include "app/gui/shell/tab.h"
#include "app/gui/shell/toasts.h"
#include "app/gui/shell/worker.h"

namespace shapescope::gui {

// All that is in the window: the menus, the tabs, the dialogs and the messages.
class Shell : private LessonWindow {
 public:
  Shell(Host& host, const flags::Arguments& arguments);

  // Between frames: takes finished work and applies requests.
  void update();
  void draw();

  // Once the user has asked for it and every file is saved.
  bool quitting() const { return quitting_ && !saving_.busy(); }
  // Sentences on what quitting would lose; empty if nothing.
  std::string unsaved_work() const;
  // The first error that was shown.
  const std::optional<std::string>& first_error() const { return first_error_; }

 private:
  std::string front_tab() const override;
  std::map<std::string, TabState> tab_states() const override;
  void restore_tab(const std::string& name, const TabState& state) override;

  int tab_named(const std::string& name) const;
  void show_tab(int index);
  void quit();
  void draw_dialogs();
  bool draw_question();
  void apply(const Request& request);
  void open_files(const OpenFiles& files);

  // In choosing_and_saving.cpp.
  void choose_paths(const PathQuestion& question, const std::function<void(const std::vector<std::string>&)>& chosen);
  void save(const SaveFile& request);
  void save(const SaveFolder& request);
  void write_in_background(const std::string& path, std::function<void()> write, std::function<void()> written);

  // In menu_bar.cpp.
  struct MenuEntry {
    const char* name;
    const char* tip;
    void (Shell::*draw)();
  };
  static const std::array<MenuEntry, 4> kMenus;
  void open_palette();
  void draw_menu_bar(const ui::ScreenRect& place);
  void draw_file_menu();
  void draw_view_menu();
  void draw_samples_menu();
  void draw_help_menu();
  void handle_keys();

  Host& host_;
  std::vector<TabDescription> descriptions_;
  std::vector<std::unique_ptr<Tab>> tabs_;
  int front_ = 0;
  bool shows_start_page_ = false;  // in place of the tab in front
  int open_menu_ = -1;
  Course course_{host_, *this};

  std::optional<FileDialog> dialog_;
  std::string last_folder_ = ".";
  std::optional<Confirm> question_;
  std::optional<CommandPalette> palette_;
  std::function<void()> chosen_command_;
  bool help_shown_ = false;
  Toasts toasts_;
  std::optional<std::string> first_error_;
  bool quitting_ = false;
  Worker saving_;
};

}  // namespace shapescope::gui
