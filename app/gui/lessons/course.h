#pragma once

#include "app/gui/lessons/lesson.h"
#include "app/gui/shell/tab.h"
#include "app/gui/shell/worker.h"

namespace shapescope::gui {

// The window, as a lesson sees it. Tabs go by their names in lower case.
class LessonWindow {
 public:
  virtual ~LessonWindow() = default;
  virtual std::string front_tab() const = 0;
  virtual std::map<std::string, TabState> tab_states() const = 0;
  // Throws Error.
  virtual void restore_tab(const std::string& name, const TabState& state) = 0;
};

// The open lesson: going through its steps, writing them, and saving.
class Course {
 public:
  Course(Host& host, LessonWindow& window) : host_(host), window_(window) {}

  // These two ask first if steps would be lost.
  void open(const Lesson& lesson, const std::string& path = "");
  void open_file(const std::string& path);
  bool has_unsaved_steps() const { return revision_ != saved_revision_ && !lesson_.steps.empty(); }

  // The caption, at the foot of `area`.
  void draw_bar(ui::ScreenRect& area);
  // Returns whether the dialog that words a step is up.
  bool draw_dialog();
  void draw_file_items();
  void handle_keys();
  // Between frames: shows the step that was asked for.
  void update();

 private:
  void replace(Lesson lesson, std::string path);
  void go_to(size_t step);
  void advance();
  void add_step();
  void record_state();
  Lesson with_window_state() const;
  std::string file_stem() const;
  void save(bool asks_for_name);
  void export_site();
  void copy_link();
  void draw_buttons(ui::ScreenRect line);
  void draw_step_items();

  Host& host_;
  LessonWindow& window_;
  Lesson lesson_;
  std::string path_;
  int revision_ = 0;
  int saved_revision_ = 0;
  bool shows_answer_ = false;
  bool is_wording_ = false;
  std::vector<std::pair<std::string, TabState>> to_restore_;  // the last comes to the front
  Worker reading_;
};

}  // namespace shapescope::gui
