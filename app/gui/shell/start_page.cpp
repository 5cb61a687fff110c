#include "app/gui/shell/start_page.h"

#include <cmath>

#include "app/gui/shell/samples.h"
#include "app/gui/ui/paint.h"
#include "app/gui/ui/ui.h"
#include "core/support/os/file.h"
#include "core/support/text.h"

namespace shapescope::gui {
namespace {

// A column of limited width in the middle of the page, filled with cards of equal size.
class CardColumn {
 public:
  CardColumn()
      : width_(std::min(ui::resolved_width(ui::kFill), ui::px(1080))),
        left_(std::floor((ImGui::GetWindowWidth() - width_) / 2)) {}

  void indent() const { ImGui::SetCursorPosX(left_); }

  void begin_row(std::string_view title, float least_width) {
    ImGui::Dummy({0, ui::px(8)});
    indent();
    ui::text(title, {.font = ui::Font::kBold});
    columns_ = std::max(static_cast<int>((width_ + gap()) / (ui::px(least_width) + gap())), 1);
    placed_ = 0;
  }

  // Leaves the card as the last item.
  bool card(std::string_view name, std::string_view tip, float height) {
    placed_++ % columns_ == 0 ? indent() : ImGui::SameLine(0, gap());
    const bool pressed =
        ui::hit_area(name, {std::floor((width_ + gap()) / static_cast<float>(columns_)) - gap(), height}, tip);
    ui::fill_rect(ui::last_item(), ui::colors().panel, ui::px(8));
    ui::outline_rect(ui::last_item(), ImGui::IsItemHovered() ? ui::colors().accent : ui::colors().border, ui::px(8));
    return pressed;
  }

  bool line_card(std::string_view name, std::string_view tip, ui::Icon icon) {
    const bool pressed = card(name, tip, ui::px(34));
    ui::ScreenRect inner = ui::last_item().inset(ui::px(4), 0);
    ui::draw_icon(ui::cut(inner, ui::Side::kLeft, ui::px(32)).center(), icon, ui::colors().muted);
    ui::draw_text(inner, name, {.keeps_start = true});
    return pressed;
  }

 private:
  static float gap() { return ui::px(10); }

  float width_;
  float left_;
  int columns_ = 1;
  int placed_ = 0;
};

void draw_lesson_cards(CardColumn& column, Course& course) {
  constexpr figures::Hue kHues[] = {figures::Hue::kConvolution, figures::Hue::kPooling, figures::Hue::kJoin,
                                    figures::Hue::kDense, figures::Hue::kActivation};
  column.begin_row("Lessons", 200);
  size_t number = 0;
  for (const Lesson& lesson : shipped_lessons()) {
    if (column.card(lesson.title, "Page Down goes through it, and F11 presents it", ui::px(158))) course.open(lesson);
    const ImU32 color = ui::packed(ui::drawing_palette().hue(kHues[number++ % std::size(kHues)]));
    ui::ScreenRect inner = ui::last_item().inset(ui::px(12), ui::px(12));
    ui::ScreenRect head = ui::cut(inner, ui::Side::kTop, ui::px(26));
    const ui::ScreenRect badge = ui::cut(head, ui::Side::kLeft, ui::px(26));
    ui::fill_rect(badge, color, ui::px(7));
    ui::draw_text(badge, std::to_string(number), {ui::colors().canvas, ui::Font::kBold, ui::TextAlign::kCenter});
    ui::draw_text(head, counted(std::ssize(lesson.steps), "step"),
                  {ui::colors().muted, ui::Font::kSmall, ui::TextAlign::kRight});
    inner.min.y += ui::px(10);
    inner.min.y += ui::draw_paragraph(inner.min, lesson.title, inner.width(), {.font = ui::Font::kBold}).y + ui::px(5);
    ui::draw_paragraph(inner.min, lesson.summary, inner.width(), ui::muted(ui::Font::kSmall));
  }
}

}  // namespace

void draw_start_page(const ui::ScreenRect& area, Host& host, Course& course) {
  const ui::Panel panel("Start page", area, ui::PanelKind::kPage);
  CardColumn column;
  ImGui::Dummy({0, std::min(area.height() / 24, ui::px(40))});
  column.indent();
  ui::text("See how a network changes shapes, and why two resizes differ", {.font = ui::Font::kTitle});
  column.indent();
  ui::text("Drop a model, a Python file or an image here. Drop two models to compare them.", ui::muted());
  ImGui::Dummy({0, ui::px(2)});
  column.indent();
  if (ui::button("Open…", ui::own_keys("A model, a network's source, an image or a lesson (Ctrl+O)"),
                 {ui::Icon::kFolderOpen, ui::Emphasis::kPrimary}))
    host.browse();
  ImGui::SameLine();
  if (ui::button("New network", ui::own_keys("Build one layer by layer, beside its PyTorch text (Ctrl+N)"),
                 {ui::Icon::kAdd}))
    host.send(NewNetwork{});

  draw_lesson_cards(column, course);
  column.begin_row("Samples", 250);
  for (const Sample& sample : all_samples()) {
    if (column.line_card(sample.title, sample.advice, icon_of(sample.kind))) host.send(sample.request());
  }
  if (!host.settings.recent_files.empty()) column.begin_row("Recent", 250);
  for (const std::string& path : host.settings.recent_files) {
    const ui::ScopedId id(path);
    if (column.line_card(printable(file_name_of(path)), printable(path), ui::Icon::kHistory))
      host.send(OpenFiles{{path}});
  }
}

}  // namespace shapescope::gui
