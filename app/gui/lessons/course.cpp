#include "app/gui/lessons/course.h"

#include <filesystem>
#include <utility>

#include "app/gui/lessons/sharing.h"
#include "app/gui/shell/platform.h"
#include "app/gui/ui/ui.h"
#include "core/support/os/file.h"
#include "core/support/text.h"

namespace shapescope::gui {

void Course::open(const Lesson& lesson, const std::string& path) {
  if (!has_unsaved_steps()) return replace(lesson, path);
  host_.send(Confirm{"The steps of this lesson are not saved.", "Discard them",
                     [this, lesson, path] { replace(lesson, path); }});
}

void Course::open_file(const std::string& path) {
  reading_.run(
      [path](const std::stop_token& /*stop*/) {
        try {
          MappedFile file(path);
          return file.read(
              [&] { return read_lesson(file.bytes(), std::filesystem::path(path).parent_path().string()); });
        } catch (const Error& error) {
          fail("{}: {}", path, error.what());
        }
      },
      [this, path](const Lesson& lesson) {
        host_.send(RememberFile{{path}});
        open(lesson, path);
      });
}

void Course::replace(Lesson lesson, std::string path) {
  lesson_ = std::move(lesson);
  path_ = std::move(path);
  saved_revision_ = ++revision_;
  shows_answer_ = false;
  if (lesson_.tabs.empty()) return go_to(0);
  to_restore_.assign(lesson_.tabs.begin(), lesson_.tabs.end());
  to_restore_.emplace_back(lesson_.front, TabState());
  ui::animate();
}

void Course::go_to(size_t step) {
  if (step >= lesson_.steps.size()) return;
  lesson_.step = step;
  shows_answer_ = false;
  to_restore_ = {{lesson_.steps[step].tab, lesson_.steps[step].state}};
  for (DocumentState& document : to_restore_[0].second) document.is_step = true;
  ui::animate();
}

void Course::update() {
  for (const auto& [tab, state] : std::exchange(to_restore_, {})) {
    try {
      window_.restore_tab(tab, state);
    } catch (const Error& error) {
      host_.send(ShowMessage{fmt::format("The lesson cannot be shown whole: {}", error.what())});
    }
  }
}

void Course::advance() {
  if (!lesson_.steps[lesson_.step].answer.empty() && !std::exchange(shows_answer_, true)) return;
  go_to(lesson_.step + 1);
}

void Course::record_state() {
  LessonStep& step = lesson_.steps[lesson_.step];
  step.tab = window_.front_tab();
  step.state = window_.tab_states()[step.tab];
  if (step.state.size() > 1) step.state.erase(step.state.begin(), step.state.end() - 1);
  ++revision_;
}

void Course::add_step() {
  if (lesson_.steps.size() == kMostLessonSteps)
    return host_.send(ShowMessage{fmt::format("A lesson has at most {} steps", kMostLessonSteps)});
  lesson_.step = lesson_.steps.empty() ? 0 : lesson_.step + 1;
  lesson_.steps.emplace(lesson_.steps.begin() + static_cast<ptrdiff_t>(lesson_.step));
  record_state();
  is_wording_ = true;
}

Lesson Course::with_window_state() const {
  Lesson lesson = lesson_;
  lesson.tabs = window_.tab_states();
  lesson.front = window_.front_tab();
  return lesson;
}

std::string Course::file_stem() const {
  return lesson_.title.empty() ? "untitled" : as_identifier(lower_case(lesson_.title));
}

void Course::export_site() {
  // Students start at the first step, and get nothing else that is open.
  Lesson lesson = lesson_.steps.empty() ? with_window_state() : Lesson{lesson_.title, lesson_.summary, lesson_.steps};
  host_.send(SaveFolder{"Export the lesson as a new folder", file_stem(),
                        [lesson = std::move(lesson)] { return lesson_site(lesson); }});
}

void Course::copy_link() {
  if constexpr (kInBrowser) {
    try {
      share_as_link(lesson_for_link(window_.front_tab(), window_.tab_states()[window_.front_tab()]));
    } catch (const Error& error) {
      host_.send(ShowMessage{error.what()});
    }
  }
}

void Course::save(bool asks_for_name) {
  const auto left = std::make_shared<std::vector<std::string>>();
  host_.send(SaveFile{
      .title = "Save the lesson",
      .suggested_name = file_stem() + ".lesson",
      .make_bytes =
          [lesson = with_window_state(), left](const std::string& /*path*/) {
            WrittenLesson written = write_lesson(lesson);
            for (const auto& beside : written.left_beside) left->push_back(beside.first);
            return std::move(written.bytes);
          },
      .loss =
          [left] {
            return left->empty()
                       ? ""
                       : fmt::format("Keep {} beside the lesson: a folder or a large file does not travel inside it.",
                                     printable(join(*left, ", ")));
          },
      .path = asks_for_name ? "" : path_,
      .saved =
          [this, revision = revision_](const std::string& path) {
            if (revision < saved_revision_) return;
            saved_revision_ = revision;
            path_ = path;
          }});
}

void Course::handle_keys() {
  if (ui::shortcut(GLFW_KEY_S, ui::kCtrl)) save(false);
  if (ui::shortcut(GLFW_KEY_M, ui::kCtrl)) add_step();
  if (lesson_.steps.empty()) return;
  if (ui::shortcut(GLFW_KEY_PAGE_DOWN)) advance();
  if (ui::shortcut(GLFW_KEY_PAGE_UP)) go_to(std::max<size_t>(lesson_.step, 1) - 1);
}

void Course::draw_file_items() {
  if (ui::menu_item("Save lesson", "One file with the state of every tab, and any steps",
                    {.icon = ui::Icon::kSave, .note = "Ctrl+S"}))
    save(false);
  if (!path_.empty() && ui::menu_item("Save lesson as…", "Under another name")) save(true);
  if (ui::menu_item("Add a lesson step…", "This tab as it is now, with a caption",
                    {.icon = ui::Icon::kAdd, .note = "Ctrl+M"}))
    add_step();
  if (ui::menu_item("Export lesson for the web…", "A folder that shows it in a browser, from any web server"))
    export_site();
  if (kInBrowser &&
      ui::menu_item("Copy link", "An address that opens this network or sample, at these sizes and in this view",
                    {.icon = ui::Icon::kContentCopy}))
    copy_link();
}

void Course::draw_step_items() {
  if (ui::menu_item("Edit the words…", "The caption, the answer and the lesson's title")) is_wording_ = true;
  if (ui::menu_item("Record this state", "The step shows the tab as it is now")) record_state();
  if (ui::menu_item("Add a step after…", "This tab as it is now, with a caption", {.note = "Ctrl+M"})) add_step();
  if (lesson_.step > 0 && ui::menu_item("Move earlier", "Swap it with the step before")) {
    std::swap(lesson_.steps[lesson_.step], lesson_.steps[lesson_.step - 1]);
    --lesson_.step;
    ++revision_;
  }
  if (ui::menu_item("Delete this step", "What is on screen stays")) {
    host_.send(Confirm{"The step's words and state will be gone.", "Delete it", [this] {
                         lesson_.steps.erase(lesson_.steps.begin() + static_cast<ptrdiff_t>(lesson_.step));
                         lesson_.step -= lesson_.step > 0 ? 1 : 0;
                         ++revision_;
                       }});
  }
  ui::menu_separator();
  if (ui::menu_item("Start over", "Go to the first step")) go_to(0);
  if (ui::menu_item("Close the lesson", "What is on screen stays", {.icon = ui::Icon::kClose})) open({});
}

void Course::draw_buttons(ui::ScreenRect line) {
  const bool hides_answer = !lesson_.steps[lesson_.step].answer.empty() && !shows_answer_;
  const auto place = [&](float width) {
    ImGui::SetCursorScreenPos(ui::cut(line, ui::Side::kRight, width + ui::px(4)).min);
  };
  const float square = ImGui::GetFrameHeight();
  place(square);
  const bool wants_menu = ui::icon_button(ui::Icon::kTune, "Lesson", "Edit this step, or close the lesson");
  if (const ui::Menu menu("Lesson", wants_menu, ui::last_item()); menu) draw_step_items();
  place(ui::button_width("Answer"));
  {
    const ui::Disabled disabled(!hides_answer && lesson_.step + 1 == lesson_.steps.size());
    if (ui::button(hides_answer ? "Answer" : "Next", "Show the answer, or go on (Page Down)",
                   {.emphasis = ui::Emphasis::kPrimary, .width = ui::button_width("Answer")}))
      advance();
  }
  place(square);
  const ui::Disabled disabled(lesson_.step == 0);
  if (ui::icon_button(ui::Icon::kChevronLeft, "Step before", "Go back (Page Up)")) go_to(lesson_.step - 1);
}

void Course::draw_bar(ui::ScreenRect& area) {
  if (lesson_.steps.empty()) return;
  const LessonStep step{printable(lesson_.steps[lesson_.step].caption), printable(lesson_.steps[lesson_.step].answer)};
  const ui::Font font = host_.presenting && area.width() > ui::px(1100) ? ui::Font::kTitle : ui::Font::kBody;
  const float buttons = ui::button_width("Answer") + 2 * ImGui::GetFrameHeight() + ui::px(24);
  const float width = area.width() - buttons - ui::px(32);
  // The answer's room is kept, so that the picture stays still when it comes.
  const float words =
      ui::paragraph_height(step.caption, width, font) +
      (step.answer.empty() ? 0 : ui::paragraph_height(step.answer, width, font) + ImGui::GetStyle().ItemSpacing.y);
  ui::ScreenRect place =
      ui::cut(area, ui::Side::kBottom, std::min(std::max(words, ui::px(40)) + ui::px(26), area.height() / 2));
  host_.messages_floor = place.min.y;
  ui::fill_rect(ui::cut(place, ui::Side::kTop, ui::px(2)), ui::colors().accent);
  const ui::ScreenRect corner = ui::cut(place, ui::Side::kRight, buttons);
  {
    const ui::Panel panel("Caption", place);
    ui::paragraph(step.caption, {.font = font});
    if (shows_answer_ && !step.answer.empty()) ui::paragraph(step.answer, {.color = ui::colors().accent, .font = font});
  }
  ui::fill_rect(corner, ui::colors().panel);
  const ui::Panel panel("Steps", corner, ui::PanelKind::kCanvas);
  ui::ScreenRect inner = corner.inset(ui::px(4), ui::px(6));
  ui::draw_text(ui::cut(inner, ui::Side::kTop, ui::px(20)),
                fmt::format("Step {} of {}", lesson_.step + 1, lesson_.steps.size()),
                {ui::colors().muted, ui::Font::kSmall, ui::TextAlign::kCenter});
  draw_buttons(inner);
}

bool Course::draw_dialog() {
  if (!is_wording_ || lesson_.steps.empty()) return false;
  const ui::Dialog dialog(fmt::format("Step {}", lesson_.step + 1), {680, 290});
  LessonStep& step = lesson_.steps[lesson_.step];
  bool done = dialog.dismissed();
  const auto field = [&](const char* name, std::string& text, const char* hint, bool take_focus) {
    ui::text(name, ui::muted());
    if (ui::text_field(name, text, "", {.hint = hint, .take_focus = take_focus})) ++revision_;
    done = done || ui::field_entered();
  };
  field("Caption", step.caption, "What to look at, or a question", ImGui::IsWindowAppearing());
  field("Hidden answer", step.answer, "Optional; Page Down shows it", false);
  field("Title of the lesson", lesson_.title, "", false);
  if (ui::button("Done", "Close this (Enter)", {.emphasis = ui::Emphasis::kPrimary}) || done) {
    ui::Dialog::close();
    is_wording_ = false;
  }
  return true;
}

}  // namespace shapescope::gui
