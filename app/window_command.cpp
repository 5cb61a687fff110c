#include "app/window_command.h"

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <utility>

#include "app/gui/desktop/native_window.h"
#include "app/gui/shell/samples.h"
#include "app/gui/shell/window_loop.h"
#include "core/formats/model_path.h"
#include "core/report/shape_table.h"
#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

void read_look(const flags::Arguments& arguments, Settings& settings) {
  if (const auto theme = arguments.value("theme")) {
    if (lower_case(*theme) != "light" && lower_case(*theme) != "dark")
      fail("--theme is light or dark, not '{}'", *theme);
    settings.theme = lower_case(*theme) == "dark" ? ui::Theme::kDark : ui::Theme::kLight;
  }
  if (const auto text = arguments.value("ui-scale")) {
    settings.scale = static_cast<float>(parse_real(*text).value_or(0));
    if (!(settings.scale >= kLeastScale && settings.scale <= kGreatestScale)) {
      fail("--ui-scale is a number from {} to {}, not '{}'", kLeastScale, kGreatestScale, *text);
    }
  }
}

std::pair<int, int> window_size(const flags::Arguments& arguments, Host& host) {
  constexpr int kLeastSide = 320;
  constexpr int kGreatestSide = 8192;
  if (const auto text = arguments.value("window-size")) {
    const std::string lowered = lower_case(*text);
    const std::vector<std::string_view> sides = split(lowered, 'x');
    const int64_t width = parse_integer(sides.front()).value_or(0);
    const int64_t height = parse_integer(sides.back()).value_or(0);
    if (sides.size() != 2 || std::min(width, height) < kLeastSide || std::max(width, height) > kGreatestSide) {
      fail("--window-size is WxH, each from {} to {}, not '{}'", kLeastSide, kGreatestSide, *text);
    }
    return {width, height};
  }
  const float scale = arguments.has("screenshot") && host.settings.scale != 0 ? host.settings.scale
                                                                              : NativeWindow::primary_monitor_scale();
  const auto side = [&](const char* name, float at_first) {
    return std::clamp(static_cast<int>(host.kept(name, at_first) * scale), kLeastSide, kGreatestSide);
  };
  return {side("window.width", 1440), side("window.height", 900)};
}

void request_first_files(const flags::Arguments& arguments, Host& host) {
  std::vector<std::string> paths = arguments.operands;
  for (std::string& path : paths) {
    std::error_code error;
    // A checkpoint's prefix is no file, and could not be watched.
    if (!std::filesystem::exists(path, error)) path = file_that_holds_model(path);
    // A mistyped name or command should fail here, and not open a window.
    if (!std::filesystem::is_directory(path, error)) const MappedFile readable(path);
  }
  for (const std::string& name : arguments.values("sample")) host.send(find_sample(name).request());
  if (!paths.empty()) host.send(OpenFiles{paths});
}

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const Named& item : list) names.push_back(lower_case(item.name));
  return names;
}

// A first run over SSH should still show something.
int print_first_sample(const flags::Console& console, const std::string& reason) {
  const Sample& sample = find_sample(kFirstSample);
  report::print_shapes(console.out, infer(read_source(sample.sources.front())));
  console.out.flush();
  console.err << fmt::format(
      "shapescope: cannot open a window: {}.\nThat was the {} sample as a table. `shapescope --help` lists the "
      "commands, which need no display.\n",
      reason, sample.title);
  return flags::kExitFine;
}

void run_until_closed(NativeWindow& window, WindowLoop& loop, Host& host, SettingsFile& file) {
  const ImVec2 opened_at = window.size();
  while (!loop.shell().quitting()) {
    if (window.take_close_request()) host.send(Quit{});
    std::optional<double> delay = loop.step(file);
    try {
      show_waiting_dialog();
    } catch (const Error& error) {
      host.send(ShowMessage{error.what()});
      delay = 0;
    }
    if (!loop.shell().quitting()) NativeWindow::wait(delay);
  }
  if (const ImVec2 size = window.size(); !host.presenting && (size.x != opened_at.x || size.y != opened_at.y)) {
    host.kept("window.width", 0) = size.x / window.monitor_scale();
    host.kept("window.height", 0) = size.y / window.monitor_scale();
  }
  loop.save_settings(file);
}

// Throws the first error that was shown, if any.
void take_screenshot(const NativeWindow& window, WindowLoop& loop, const std::string& path) {
  for (bool still = loop.draw_until_still(); !still || loop.is_waiting_for_work(); still = loop.draw_until_still())
    NativeWindow::wait(still ? std::nullopt : std::optional(0.01));
  if (const std::optional<std::string>& error = loop.shell().first_error()) throw Error(*error);
  write_file(path, window.screenshot_png());
}

int run_window(const flags::Arguments& arguments, const flags::Console& console) {
  for (const char* output : {"screenshot", "probe"}) flags::check_output(arguments, output);
  Host host;
  request_first_files(arguments, host);
  if (const auto reason = connect_to_display()) {
    if (arguments.operands.empty() && arguments.options.empty()) return print_first_sample(console, *reason);
    fail("cannot open a window: {}", *reason);
  }

  // A screenshot depends on its command line alone.
  const std::optional<std::string> screenshot = arguments.value("screenshot");
  SettingsFile file;
  std::string complaint;
  if (!screenshot) host.settings = file.load(complaint);
  if (!complaint.empty()) host.send(ShowMessage{complaint, ui::Tone::kWarning});
  read_look(arguments, host.settings);

  const auto [width, height] = window_size(arguments, host);
  NativeWindow window(width, height, !screenshot);
  WindowLoop loop(window, host, arguments);
  if (const auto tab = arguments.value("tab")) loop.show_tab(*tab);
  screenshot ? take_screenshot(window, loop, *screenshot) : run_until_closed(window, loop, host, file);
  return flags::kExitFine;
}

}  // namespace

flags::Command window_command() {
  using Words = std::vector<std::string>;
  flags::Command command{
      .usage = "[FILE...] [--screenshot OUT.png]",
      .summary =
          "Shows how a model changes tensor shapes, and how libraries resize images.\n"
          "Without a command it opens the window on the models, images or lesson given, or on the start page.",
      .most_operands = SIZE_MAX,
      .options = {{"screenshot", "OUT.png", "Draw the window once everything has loaded, save it and exit"},
                  {"sample", "NAME", "Open a sample, such as unet", 0, [] { return names_of(all_samples()); }},
                  {"tab", "NAME", "Start on shapes, resize, layouts or diff", 0, [] { return names_of(all_tabs()); }},
                  {"lesson", "N", "Open one of the lessons of the start page, from 1"},
                  {"present", "", "Show only the picture, its caption and the controls in use"},
                  {"theme", "NAME", "light or dark", 0, [] { return Words{"light", "dark"}; }},
                  {"ui-scale", "FACTOR", "The size of text and controls: 2 is 200%"},
                  {"window-size", "WxH", "In pixels"},
                  {"probe", "FILE", "Keep a list of what is on screen in this file, for tests"}},
      .run = run_window};
  for (const TabDescription& tab : all_tabs()) {
    for (const flags::Option& option : tab.options) {
      const bool listed = ranges::find(command.options, option.name, &flags::Option::name) != command.options.end();
      if (!listed) command.options.push_back(option);
    }
  }
  return command;
}

}  // namespace shapescope::gui
