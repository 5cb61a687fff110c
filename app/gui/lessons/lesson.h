#pragma once

#include <map>

#include "app/gui/shell/tab_state.h"

namespace shapescope::gui {

inline constexpr int kLessonVersion = 1;
inline constexpr size_t kMostLessonSteps = 1000;
inline constexpr size_t kMostLessonDocuments = 32;  // in one tab
// A larger file does not travel inside a lesson.
inline constexpr size_t kMostCarriedFileBytes = size_t{16} << 20;
inline constexpr size_t kMostLessonBytes = size_t{128} << 20;

struct LessonStep {
  std::string caption;
  std::string answer;  // hidden until it is asked for
  std::string tab;
  TabState state;
};

// The state of the window, and steps through further states.
struct Lesson {
  std::string title;
  std::string summary;
  std::vector<LessonStep> steps;
  std::map<std::string, TabState> tabs;  // by name, in lower case; empty to start with the first step
  std::string front;
  size_t step = 0;
};

// By content.
bool is_lesson_file(const std::string& path);

// `folder` holds the files that did not travel inside. Throws Error.
Lesson read_lesson(std::string_view bytes, const std::string& folder);

struct WrittenLesson {
  std::string bytes;
  std::map<std::string, std::string> left_beside;  // the paths of the files that must lie beside it, by name
};
// Reads the files that it carries. Throws Error.
WrittenLesson write_lesson(const Lesson& lesson);

// Those that come with the program, in the order of a course.
const std::vector<Lesson>& shipped_lessons();

}  // namespace shapescope::gui
