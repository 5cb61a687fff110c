#include "app/gui/shell/file_dialog.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "app/gui/ui/ui.h"
#include "core/formats/model_path.h"
#include "core/support/os/file.h"
#include "core/support/os/folders.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

namespace fs = std::filesystem;

bool is_plain_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error) && !is_model_folder(path.string());
}

}  // namespace

FileDialog::FileDialog(std::string title, const std::string& folder, std::string suggested_name, Chosen chosen)
    : title_(std::move(title)), suggested_name_(std::move(suggested_name)), chosen_(std::move(chosen)) {
  enter(folder);
}

void FileDialog::enter(const std::string& folder) {
  name_ = suggested_name_;
  focus_name_ = true;
  std::error_code error;
  fs::directory_iterator listing(folder, error);
  complaint_ = error ? fmt::format("Cannot open {}: {}", folder, error.message()) : "";
  if (error) return;
  folder_ = fs::canonical(folder, error).string();
  entries_.clear();
  for (; listing != fs::directory_iterator(); listing.increment(error)) {
    const std::string name = listing->path().filename().string();
    if (name.starts_with('.')) continue;
    const uintmax_t bytes = listing->file_size(error);
    entries_.push_back({name, is_plain_folder(listing->path()), error ? 0 : bytes});
  }
  ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair(!entry.is_folder, lower_case(entry.name)); });
}

void FileDialog::submit() {
  const std::string typed(trimmed(name_));
  if (typed.empty()) return;
  fs::path path = typed == "~" || typed.starts_with("~/") ? fs::path(home_folder().value_or("/") + typed.substr(1))
                                                          : fs::path(folder_) / typed;
  if (is_plain_folder(path)) return enter(path.string());
  if (saving() && !path.has_extension()) path += extension_of(suggested_name_);

  std::error_code error;
  const bool exists = fs::exists(path, error);
  focus_name_ = true;
  if (saving() ? !fs::is_directory(path.parent_path(), error) : !exists) {
    complaint_ = fmt::format("{} does not exist.", (saving() ? path.parent_path() : path).string());
  } else if (saving() && exists && to_replace_ != path.string()) {
    to_replace_ = path.string();
    complaint_ = fmt::format("{} exists. Replace it?", path.filename().string());
  } else {
    closed_ = true;
    folder_ = path.parent_path().string();
    chosen_(path.string());
  }
}

void FileDialog::draw_places() {
  if (ui::icon_button(ui::Icon::kArrowUpward, "Up", "The folder above")) enter(folder_of(folder_));
  ImGui::SameLine(0, ui::px(2));
  if (ui::icon_button(ui::Icon::kHome, "Home", "Your home folder")) enter(home_folder().value_or("/"));
  ImGui::SameLine();
  ui::label(printable(folder_));
}

void FileDialog::draw_entries(const ui::ScreenRect& place) {
  ui::fill_rect(place, ui::colors().canvas, ui::px(6));
  ui::outline_rect(place, ui::colors().border, ui::px(6));
  std::optional<std::string> activated;
  {
    const ui::ScopedId scroll_per_folder(folder_);
    const ui::Panel panel("Files", place, ui::PanelKind::kPage);
    if (entries_.empty()) ui::text("This folder is empty.", ui::muted());
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(entries_.size()), ui::px(26));
    while (clipper.Step()) {
      for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
        const Entry& entry = entries_[index];
        const std::string shown = printable(entry.name);
        ui::hit_area(shown, {ui::resolved_width(ui::kFill), ui::px(26)});
        if (ImGui::IsItemClicked()) {
          name_ = entry.name;
          to_replace_.clear();
          complaint_.clear();
          if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) activated = entry.name;
        }
        ui::ScreenRect row = ui::last_item();
        if (entry.name == name_) ui::fill_rect(row, ui::with_alpha(ui::colors().accent, ui::kTint), ui::px(5));
        if (ImGui::IsItemHovered()) ui::fill_rect(row, ui::colors().hover, ui::px(5));
        ui::draw_icon(ui::cut(row, ui::Side::kLeft, ui::px(32)).center(),
                      entry.is_folder ? ui::Icon::kFolder : ui::Icon::kInsertDriveFile,
                      entry.is_folder ? ui::colors().accent : ui::colors().faint);
        const ui::ScreenRect size = ui::cut(row, ui::Side::kRight, ui::px(90)).inset(ui::px(8), 0);
        if (entry.bytes > 0) {
          ui::draw_text(size, short_bytes(static_cast<double>(entry.bytes)),
                        {.color = ui::colors().muted, .align = ui::TextAlign::kRight});
        }
        ui::draw_text(row, shown);
      }
    }
    ImGui::PopStyleVar();
  }
  if (activated) submit();
}

void FileDialog::draw_footer() {
  const bool focus = std::exchange(focus_name_, false);
  if (ui::text_field("File name", name_, "A name in this folder, or a whole path",
                     {.hint = "File name or path", .take_focus = focus})) {
    to_replace_.clear();
    complaint_.clear();
  }
  const bool entered = ui::field_entered() || ui::key_pressed(GLFW_KEY_ENTER);

  const float button_width = ui::px(88);
  ImGui::Dummy({ui::resolved_width(ui::kFill) - 2 * (button_width + ui::px(8)), ImGui::GetFrameHeight()});
  ui::draw_text(ui::last_item(), printable(complaint_),
                {.color = to_replace_.empty() ? ui::colors().error : ui::colors().warning});
  ImGui::SameLine();
  if (ui::button("Cancel", "Close (Esc)", {.width = button_width})) closed_ = true;
  ImGui::SameLine();
  const char* verb = !saving() ? "Open" : to_replace_.empty() ? "Save" : "Replace";
  if (ui::button(verb, "Enter", {.emphasis = ui::Emphasis::kPrimary, .width = button_width}) || entered) submit();
}

bool FileDialog::draw() {
  const ui::Dialog dialog(title_, {720, 540});
  draw_places();
  ui::ScreenRect area = ui::free_area();
  ui::cut(area, ui::Side::kBottom, 2 * ImGui::GetFrameHeightWithSpacing() + ui::px(2));
  draw_entries(area);
  draw_footer();
  if (!closed_ && !dialog.dismissed()) return true;
  ui::Dialog::close();
  return false;
}

}  // namespace shapescope::gui
