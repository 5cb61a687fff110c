#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/gui/shapes/panels/parts.h"
#include "app/gui/shapes/table/table.h"
#include "app/gui/ui/keyboard.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

// The tools and the headings over the table, and the widths of its columns.
namespace shapescope::gui::shapes {

namespace {

// To each side of the line between two headings.
constexpr float kEdgeReach = 4;

}  // namespace

float& TableView::column_setting(Host& host, const ColumnInfo& info) {
  return host.kept(fmt::format("shapes.column.{}", lower_case(info.title)), info.shown_at_first ? 1 : 0);
}

// Spare room is shared out. Where room is short, some columns give way in turn; then the table scrolls.
std::vector<float> TableView::widths_for(float room) const {
  std::vector<float> widths = natural_widths_;
  if (!dragged_widths_.empty()) {
    for (size_t place = 0; place < columns_.size(); ++place) {
      if (const auto dragged = dragged_widths_.find(columns_[place]); dragged != dragged_widths_.end())
        widths[place] = ui::px(dragged->second);
    }
    return widths;
  }
  float spare = room - std::accumulate(widths.begin(), widths.end(), 0.0F);
  constexpr std::pair<Column, float> kLeastWidths[] = {{Column::kNote, 150},
                                                       {Column::kLayer, 220},
                                                       {Column::kInput, 130},
                                                       {Column::kOperator, 200},
                                                       {Column::kLayer, 190}};
  for (const auto& [column, least] : kLeastWidths) {
    const auto place = static_cast<size_t>(ranges::find(columns_, column) - columns_.begin());
    if (place == columns_.size() || spare >= 0) continue;
    const float given = std::clamp(widths[place] - ui::px(least), 0.0F, -spare);
    widths[place] -= given;
    spare += given;
  }
  for (float& width : widths) width = std::floor(width + std::max(spare, 0.0F) / static_cast<float>(widths.size()));
  return widths;
}

void TableView::draw_tools(const ui::ScreenRect& place, const DocumentContext& context) {
  const Document& document = context.document;
  const ui::Panel panel("Table tools", place, ui::PanelKind::kBar);

  const bool pressed = ui::button("Columns", "Choose the columns", {ui::Icon::kViewColumn, ui::Emphasis::kQuiet});
  if (const ui::Menu menu("Columns", pressed, ui::last_item()); menu) {
    for (const ColumnInfo& info : std::span(kColumns).subspan(1)) {
      float& shown = column_setting(context.host, info);
      const ui::Disabled disabled(is_blank(document, info.column));
      if (ui::menu_item(info.title, info.tip, {.checked = shown != 0, .keep_open = true})) shown = shown != 0 ? 0 : 1;
    }
  }
  ImGui::SameLine(0, 0);
  if (ui::button("Copy",
                 ui::own_keys("Copy these rows and columns, for a spreadsheet. Ctrl+C copies the selected row."),
                 {ui::Icon::kContentCopy, ui::Emphasis::kQuiet})) {
    context.host.copy(rows_as_text(document, rows_, columns_), counted(std::ssize(rows_), "row"));
  }
  if (order_) {
    ImGui::SameLine(0, 0);
    if (ui::button("Unsort", "Back to the nested order of execution", {ui::Icon::kAccountTree, ui::Emphasis::kQuiet}))
      order_.reset();
  }

  ui::same_line_right(3 * ImGui::GetFrameHeight());
  if (ui::icon_button(ui::Icon::kFunctions, "Shape arithmetic",
                      "Show the constants, and the layers that only compute sizes", document.folding->show_auxiliary)) {
    context.commands.emplace_back(toggle_auxiliary(document));
  }
  const ui::Disabled disabled(order_.has_value() || !document.outline().has_blocks);
  ImGui::SameLine(0, 0);
  if (ui::icon_button(ui::Icon::kUnfoldLess, "Fold all", "Fold every block"))
    context.commands.emplace_back(set_all_blocks(document, false));
  ImGui::SameLine(0, 0);
  if (ui::icon_button(ui::Icon::kUnfoldMore, "Unfold all", "Unfold every block"))
    context.commands.emplace_back(set_all_blocks(document, true));
}

// Once one column is dragged the others keep their widths too, so that its edge stays under the pointer.
void TableView::drag_edge(size_t column, const ui::ScreenRect& cell, std::span<const float> widths) {
  const ui::ScreenRect grip{{cell.max.x - ui::px(kEdgeReach), cell.min.y},
                            {cell.max.x + ui::px(kEdgeReach), cell.max.y}};
  ImGui::SetCursorScreenPos(grip.min);
  ui::hit_area(fmt::format("Edge of {}", info_of(columns_[column]).title), grip.size(),
               "Drag to change the width. A double click fits all columns.");
  const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
  if (lit) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  ui::fill_rect(ui::ScreenRect{{cell.max.x - ui::px(1), cell.min.y}, cell.max}.inset(0, ui::px(7)),
                lit ? ui::colors().accent : ui::colors().border);
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) dragged_widths_.clear();
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, ui::px(2))) return;
  for (size_t other = 0; other < columns_.size(); ++other)
    dragged_widths_.try_emplace(columns_[other], widths[other] / ui::scale());
  dragged_widths_[columns_[column]] = std::clamp((ImGui::GetMousePos().x - cell.min.x) / ui::scale(), 40.0F, 2000.0F);
}

void TableView::draw_head(ui::ScreenRect line, std::span<const float> widths) {
  ui::fill_rect(line, ui::colors().canvas);
  ui::fill_rect(ui::cut(line, ui::Side::kBottom, 1), ui::colors().outline);
  for (size_t index = 0; index < columns_.size(); ++index) {
    const ColumnInfo& info = info_of(columns_[index]);
    const ui::ScreenRect cell = ui::cut(line, ui::Side::kLeft, widths[index]);
    const bool sorted = order_ && order_->column == info.column;
    drag_edge(index, cell, widths);
    const ui::ScreenRect heading = cell.inset(ui::px(kEdgeReach), 0);
    ImGui::SetCursorScreenPos(heading.min);
    const bool pressed = ui::hit_area(info.title, heading.size(), fmt::format("{}\nClick to sort", info.tip));
    if (ImGui::IsItemHovered()) ui::fill_rect(cell, ui::colors().hover);
    ui::ScreenRect inner = cell.inset(ui::px(8), 0);
    if (sorted) {
      ui::draw_icon(ui::cut(inner, ui::Side::kRight, ui::px(14)).center(),
                    order_->descending ? ui::Icon::kArrowDownward : ui::Icon::kArrowUpward, ui::colors().accent, 14);
    }
    ui::draw_text(inner, info.title,
                  {sorted ? ui::colors().accent : ui::colors().muted, ui::Font::kBold,
                   info.has_bar ? ui::TextAlign::kRight : ui::TextAlign::kLeft});
    if (!pressed) continue;
    // Costs start with the greatest; the third click ends the sorting.
    order_ = !sorted                              ? Order{info.column, info.has_bar}
             : order_->descending == info.has_bar ? Order{info.column, !info.has_bar}
                                                  : std::optional<Order>();
    ImGui::SetScrollY(0);
  }
}

}  // namespace shapescope::gui::shapes
