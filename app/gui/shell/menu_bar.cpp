#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "app/gui/shell/samples.h"
#include "app/gui/shell/shell.h"
#include "app/gui/ui/focus.h"
#include "app/gui/ui/ui.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

constexpr std::array kScales{kLeastScale, 1.0F, 1.25F, 1.5F, 2.0F, kGreatestScale};

float next_scale(int direction) {
  const auto above = std::ranges::upper_bound(kScales, ui::scale());
  const auto at = std::ranges::lower_bound(kScales, ui::scale());
  if (direction > 0) return above == kScales.end() ? kGreatestScale : *above;
  return at == kScales.begin() ? kLeastScale : *(at - 1);
}

// Three tensors, each smaller and deeper than the last.
bool draw_logo() {
  const bool pressed =
      ui::hit_area("Start page", {ui::px(26), ImGui::GetFrameHeight()}, "Lessons, samples and recent files");
  const ui::ScreenRect box = ui::last_item();
  float left = box.min.x + ui::px(4);
  for (const ImVec2 size : {ImVec2(3, 18), ImVec2(5, 12), ImVec2(8, 6)}) {
    ui::fill_rect(ui::ScreenRect::at({left, box.center().y - ui::px(size.y / 2)}, {ui::px(size.x), ui::px(size.y)}),
                  ui::colors().accent, ui::px(1));
    left += ui::px(size.x + 2);
  }
  return pressed;
}

void choose_pair(Host& host) {
  host.send(ChooseFile{"Compare: the original model", [&host](const std::string& first) {
                         host.send(ChooseFile{"Compare: the ported model", [&host, first](const std::string& second) {
                                                host.send(CompareModels{{first}, {second}});
                                              }});
                       }});
}

}  // namespace

const std::array<Shell::MenuEntry, 4> Shell::kMenus{{{"File", "Open, compare, save and export", &Shell::draw_file_menu},
                                                     {"View", "Presenting, theme and scale", &Shell::draw_view_menu},
                                                     {"Samples", "Models and images to try", &Shell::draw_samples_menu},
                                                     {"Help", "Commands, keys and version", &Shell::draw_help_menu}}};

void Shell::draw_file_menu() {
  if (ui::menu_item("Start page", "Lessons, samples and recent files", {.icon = ui::Icon::kHome}))
    host_.send(ShowStartPage{});
  if (ui::menu_item("New network", "Build one layer by layer, beside its PyTorch text",
                    {.icon = ui::Icon::kAdd, .note = "Ctrl+N"}))
    host_.send(NewNetwork{});
  if (ui::menu_item("Open…", "A model, an image or a lesson; dropping it on the window works too",
                    {.icon = ui::Icon::kFolderOpen, .note = "Ctrl+O"})) {
    host_.browse();
  }
  if (kHasSystemDialog &&
      ui::menu_item("Open a folder…", "A SavedModel, a Core ML package, or a model beside its weights"))
    choose_paths({PathQuestion::Kind::kFolder, "Open a model's folder"},
                 [this](const auto& paths) { host_.send(OpenFiles{paths}); });
  if (ui::menu_item("Compare two models…", "Find the first layer at which a port differs from its original",
                    {.icon = ui::Icon::kCompareArrows})) {
    choose_pair(host_);
  }
  ui::menu_separator();
  course_.draw_file_items();
  if (!shows_start_page_) tabs_[front_]->extend_menu(MenuName::kFile);
  if (!host_.settings.recent_files.empty()) {
    ui::menu_separator();
    ui::menu_heading("Recent");
  }
  for (const std::string& path : host_.settings.recent_files) {
    const ui::ScopedId id(path);
    if (ui::menu_item(printable(file_name_of(path)), printable(path), {.icon = ui::Icon::kHistory})) {
      host_.send(OpenFiles{{path}});
    }
  }
  if (kInBrowser) return;
  ui::menu_separator();
  if (ui::menu_item("Quit", "Close the window", {.note = "Ctrl+Q"})) host_.send(Quit{});
}

void Shell::draw_view_menu() {
  Settings& settings = host_.settings;
  if (ui::menu_item("Present", "Only the picture, its caption and the controls in use",
                    {.note = "F11", .checked = host_.presenting}))
    host_.presenting = !host_.presenting;
  ui::menu_separator();
  ui::menu_heading("Theme");
  if (ui::menu_item("Light", "Dark on white", {.checked = !ui::is_dark()})) settings.theme = ui::Theme::kLight;
  if (ui::menu_item("Dark", "Light on black", {.checked = ui::is_dark()})) settings.theme = ui::Theme::kDark;
  ui::menu_separator();
  ui::menu_heading("Scale");
  if (ui::menu_item("As the monitor", "The scale that the desktop asks for", {.checked = settings.scale == 0})) {
    settings.scale = 0;
  }
  for (const float scale : kScales) {
    if (ui::menu_item(fmt::format("{:.0f}%", scale * 100), ui::own_keys("Ctrl+plus and Ctrl+minus step through these"),
                      {.checked = settings.scale == scale})) {
      settings.scale = scale;
    }
  }
  tabs_[front_]->extend_menu(MenuName::kView);
}

void Shell::draw_samples_menu() {
  struct Group {
    Sample::Kind kind;
    const char* title;
  };
  for (const Group& group : {Group{Sample::Kind::kModel, "Models"}, Group{Sample::Kind::kPair, "Pairs to compare"},
                             Group{Sample::Kind::kImage, "Images"}}) {
    bool headed = false;
    for (const Sample& sample : all_samples()) {
      if (sample.kind != group.kind) continue;
      if (!std::exchange(headed, true)) ui::menu_heading(group.title);
      if (ui::menu_item(sample.title, sample.advice, {.icon = icon_of(group.kind)})) host_.send(sample.request());
    }
  }
  for (const auto& tab : tabs_) tab->extend_menu(MenuName::kSamples);
}

void Shell::open_palette() {
  std::vector<CommandPalette::Entry> entries;
  for (const MenuEntry& menu : kMenus) {
    const auto draw_items = [this, draw = menu.draw] { (this->*draw)(); };
    ui::visit_menu(draw_items, [&](std::string_view name, std::string_view tip, const ui::MenuItemStyle& style) {
      const auto run = [draw_items, own = std::string(name), own_tip = std::string(tip)] {
        ui::visit_menu(draw_items,
                       [&](std::string_view item, std::string_view item_tip, const ui::MenuItemStyle& /*style*/) {
                         return item == own && item_tip == own_tip;
                       });
      };
      entries.push_back({menu.name, std::string(name), std::string(tip), ui::own_keys(style.note), run});
      return false;
    });
  }
  for (const Lesson& lesson : shipped_lessons())
    entries.push_back({"Lesson", lesson.title, lesson.summary, "", [this, &lesson] { course_.open(lesson); }});
  for (const ui::FocusStop& stop : ui::focus_stops()) {
    if (ranges::count(entries, stop.name, &CommandPalette::Entry::name) == 0)
      entries.push_back({"On screen", stop.name, stop.tip, "", [id = stop.id] { ui::press_from_keyboard(id); }});
  }
  palette_.emplace(std::move(entries));
}

void Shell::draw_help_menu() {
  if (ui::menu_item("Commands…", "Find any menu item or control by its words",
                    {.icon = ui::Icon::kSearch, .note = "Ctrl+K"}))
    chosen_command_ = [this] { open_palette(); };
  if (ui::menu_item("Keys", "What the keys and the mouse do", {.icon = ui::Icon::kHelpOutline, .note = "F1"})) {
    host_.send(ShowHelp{});
  }
  ui::menu_separator();
  ui::menu_heading("shapescope " SHAPESCOPE_VERSION);
}

void Shell::draw_menu_bar(const ui::ScreenRect& place) {
  const ui::Panel panel("Menu bar", place, ui::PanelKind::kBar);
  if (draw_logo()) host_.send(ShowStartPage{});
  const int was_open = std::exchange(open_menu_, -1);
  for (int index = 0; index < std::ssize(kMenus); ++index) {
    const MenuEntry& entry = kMenus.at(index);
    ImGui::SameLine(0, index == 0 ? ui::px(6) : 0);
    const bool pressed = ui::button(entry.name, entry.tip, {.emphasis = ui::Emphasis::kQuiet});
    const bool slid_onto = was_open >= 0 && was_open != index && !ImGui::IsAnyMouseDown() &&
                           ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup);
    if (was_open == index) ui::fill_rect(ui::last_item(), ui::colors().hover, ui::px(5));
    if (const ui::Menu menu(entry.name, pressed || slid_onto, ui::last_item()); menu) {
      open_menu_ = index;
      (this->*entry.draw)();
    }
  }

  std::vector<ui::Choice> tabs;
  tabs.reserve(descriptions_.size());
  for (const TabDescription& tab : descriptions_) {
    tabs.push_back({tab.name, ui::own_keys(fmt::format("{} (Ctrl+{})", tab.tip, tabs.size() + 1)),
                    place.width() > ui::px(760) ? tab.icon : ui::Icon::kNone});
  }
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), std::floor((place.width() - ui::segmented_width(tabs)) / 2)));
  if (int chosen = shows_start_page_ ? -1 : front_; ui::segmented("Tabs", tabs, chosen))
    host_.send(ShowTab{tabs[chosen].name});

  ui::same_line_right(ImGui::GetFrameHeight());
  if (ui::icon_button(ui::is_dark() ? ui::Icon::kLightMode : ui::Icon::kDarkMode, "Theme", "Switch light and dark")) {
    host_.settings.theme = ui::is_dark() ? ui::Theme::kLight : ui::Theme::kDark;
  }
}

void Shell::handle_keys() {
  course_.handle_keys();
  if (ui::shortcut(GLFW_KEY_K, ui::kCtrl) || ui::shortcut(GLFW_KEY_P, ui::kCtrl | ui::kShift)) open_palette();
  if (ui::shortcut(GLFW_KEY_N, ui::kCtrl)) host_.send(NewNetwork{});
  if (ui::shortcut(GLFW_KEY_F11) || (host_.presenting && ui::shortcut(GLFW_KEY_ESCAPE))) {
    host_.presenting = !host_.presenting;
    ui::animate();
  }
  if (ui::shortcut(GLFW_KEY_O, ui::kCtrl)) host_.browse();
  if (!kInBrowser && ui::shortcut(GLFW_KEY_Q, ui::kCtrl)) host_.send(Quit{});
  if (ui::shortcut(GLFW_KEY_F1)) host_.send(ShowHelp{});
  if (ui::shortcut(GLFW_KEY_EQUAL, ui::kCtrl) || ui::shortcut(GLFW_KEY_EQUAL, ui::kCtrl | ui::kShift)) {
    host_.settings.scale = next_scale(1);
  }
  if (ui::shortcut(GLFW_KEY_MINUS, ui::kCtrl)) host_.settings.scale = next_scale(-1);
  for (int index = 0; index < std::ssize(descriptions_); ++index) {
    if (ui::shortcut(GLFW_KEY_1 + index, ui::kCtrl)) host_.send(ShowTab{descriptions_[index].name});
  }
}

}  // namespace shapescope::gui
