#include <iostream>

#include "app/cli/program.h"
#include "app/gui/shell/samples.h"
#include "app/gui/shell/window_loop.h"
#include "app/gui/ui/keyboard.h"
#include "app/web/bridge.h"
#include "app/web/chosen_files.h"
#include "app/web/events.h"
#include "app/web/page_window.h"
#include "core/formats/isolated_jobs.h"
#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/process.h"
#include "core/support/text.h"
#include "core/support/utf8.h"

namespace shapescope::web {
namespace {

using PathsChosen = std::function<void(const std::vector<std::string>&)>;

// It lives as long as the page.
struct Page {
  flags::Arguments arguments;
  gui::Host host;
  gui::SettingsFile settings;
  std::optional<PageWindow> window;
  std::optional<gui::WindowLoop> loop;
  PathQuestion::Kind asked_for{};
  PathsChosen chosen;
  int downloads = 0;
}* page = nullptr;

// An address with a wrong name in it still opens the start page.
void follow_address() {
  const auto drop = [](const std::string& option, const Error& error) {
    page->host.send(gui::ShowMessage{printable(error.what())});
    std::erase_if(page->arguments.options, [&](const auto& given) { return given.first == option; });
  };
  try {
    if (const auto name = page->arguments.value("sample")) page->host.send(gui::find_sample(*name).request());
  } catch (const Error& error) {
    drop("sample", error);
  }
  const auto lessons = std::ssize(gui::shipped_lessons());
  const int64_t number = parse_integer(page->arguments.value("lesson").value_or("1")).value_or(0);
  if (number < 1 || number > lessons)
    drop("lesson", Error(fmt::format("The lessons are numbered from 1 to {}", lessons)));
}

flags::Command page_command() {
  return {.usage = "[--sample NAME]",
          .summary = "The page starts this with what its address asks for.",
          .options = {{"sample", "NAME", "Open a sample"},
                      {"lesson", "N", "Open one of the lessons of the start page"},
                      {"probe", "FILE", "Keep a list of what is on screen in this file, for tests"}},
          .run = [](const flags::Arguments& arguments, const flags::Console&) {
            page = new Page{.arguments = arguments};
            bridge_connect();
            return flags::kExitFine;
          }};
}

std::vector<std::string> paths_from_page() {
  const std::string text = page_text();
  std::vector<std::string> paths;
  for (const std::string_view path : split(text, '\0')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

// Whatever is written there, the page hands to the user.
std::string download_path(const std::string& name) {
  const std::string folder = fmt::format("/downloads/{}", ++page->downloads);
  std::filesystem::create_directories(folder);
  return folder + "/" + replace_all(name, "/", "-");
}

ImVec2 point(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }

}  // namespace
}  // namespace shapescope::web

namespace shapescope::gui {

void ui::wake_window() { bridge_wake(); }

void ask_for_paths(const PathQuestion& question, const web::PathsChosen& chosen) {
  using enum PathQuestion::Kind;
  if (question.kind == kSave && !question.name_chooses_format)
    return chosen({web::download_path(question.suggested_name)});
  web::page->asked_for = question.kind;
  web::page->chosen = chosen;
  if (question.kind == kSave) return web::tell_page("ask for name", question.title + '\n' + question.suggested_name);
  web::tell_page(question.kind == kFolder ? "ask for folder" : "ask for files", question.title);
}

void share_as_link(std::string_view lesson) { web::tell_page("link", lesson); }

}  // namespace shapescope::gui

using namespace shapescope;
using web::page;
using web::point;

void page_start(double width, double height, double ratio, bool is_mac) {
  gui::ui::own_keyboard().is_mac = is_mac;
  try {
    page->window.emplace();
  } catch (const Error&) {
    return web::tell_page("no graphics", "");
  }
  page_resize(width, height, ratio);
  std::string complaint;
  page->host.settings = page->settings.load(complaint);
  if (!complaint.empty()) page->host.send(gui::ShowMessage{complaint, gui::ui::Tone::kWarning});
  web::follow_address();
  page->loop.emplace(*page->window, page->host, page->arguments);
}

void page_resize(double width, double height, double ratio) {
  page->window->resize(point(width, height), static_cast<float>(ratio));
}

double page_step() {
  const std::optional<double> delay = page->loop->step(page->settings);
  page->window->report(!page->loop->shell().unsaved_work().empty());
  return delay ? std::max(*delay, 0.0) : -1;
}

void page_move(double x, double y) { page->window->move(point(x, y)); }

void page_leave() {
  if (!page->window->input().button_held()) page->window->input().move(gui::ui::no_pointer());
}

void page_button(int button, bool down, int mods) { page->window->input().button(button, down, mods); }

void page_wheel(double x, double y, int mods) {
  page->window->input().modifiers(mods);
  page->window->input().scroll(point(x, y));
}

void page_begin_swipe(double x, double y) {
  // ImGui must have seen where the finger came down.
  page->loop->draw_until_still();
  page->window->begin_swipe(point(x, y));
}

void page_end_swipe() { page->window->end_swipe(); }

void page_key(int key, int letter, int action, int mods) {
  page->window->add_key({.key = key, .action = action, .letter = static_cast<char>(letter)}, mods);
}

void page_type() {
  const std::string text = web::page_text();
  for (size_t at = 0; at < text.size();) page->window->input().character(next_character(text, at));
}

void page_paste() { page->window->paste(web::page_text()); }

void page_open(double x) {
  page->window->add_drop(
      {web::meant_among(web::paths_from_page()), x < 0 ? std::nullopt : std::optional(static_cast<float>(x))});
}

void page_answer_paths() {
  const std::vector<std::string> paths = web::paths_from_page();
  const web::PathsChosen chosen = std::exchange(page->chosen, {});
  if (paths.empty() || !chosen) return;
  chosen(page->asked_for == PathQuestion::Kind::kSave ? std::vector{web::download_path(paths[0])}
                                                      : web::meant_among(paths));
}

void page_complain() { page->host.send(gui::ShowMessage{printable(web::page_text())}); }

void serve_job() {
  serve_if_isolated(std::vector<std::string>{kIsolatedFlag, std::string(MappedFile("/job/name").bytes())},
                    isolated_jobs());
}

// Under Node, the commands work as on the desktop.
int main(int argc, char** argv) {
  return cli::run_program(start_process(argc, argv), web::page_command(), {std::cout, std::cerr});
}
