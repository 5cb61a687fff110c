#pragma once

#include "app/gui/lessons/lesson.h"

// Lessons for the web page.
namespace shapescope::gui {

inline constexpr size_t kMostLinkedBytes = size_t{256} << 10;

// The document in front of one tab, as the lesson that a link holds. Throws Error if it needs a file that is neither a
// sample nor typed text: a link would take the file out of the browser.
std::string lesson_for_link(const std::string& tab, TabState state);

// The files of a folder that shows the lesson from any web server, by their paths in it. Throws Error.
std::vector<std::pair<std::string, std::string>> lesson_site(const Lesson& lesson);

}  // namespace shapescope::gui
