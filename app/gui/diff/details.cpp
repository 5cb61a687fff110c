#include <algorithm>

#include "app/gui/diff/view.h"
#include "app/gui/resize_request.h"
#include "app/gui/ui/ui.h"
#include "core/support/text.h"

namespace shapescope::gui::comparing {
namespace {

constexpr size_t kMostStepsShown = 12;
constexpr size_t kMostInputsShown = 8;

// A line of a table with a column for each model.
struct Line {
  std::string name;
  std::array<std::string, 2> values;
};

void draw_line(const Line& line, const ui::TextStyle& style = {}) {
  ui::Rect rest = ui::free_area();
  const float gap = ui::px(8);
  const std::array widths{rest.width() * 0.3F, rest.width() * 0.35F, rest.width() * 0.35F};
  const std::array texts{printable(line.name), printable(line.values[0]), printable(line.values[1])};
  float height = 0;
  for (size_t column = 0; column < texts.size(); ++column) {
    const ui::Rect cell = ui::cut(rest, ui::Side::kLeft, widths[column]);
    height = std::max(height, ui::draw_paragraph(cell.min, texts[column], column == 0 ? ui::muted() : style, cell.width() - gap));
  }
  ImGui::Dummy({ui::free_area().width(), height});
}

void draw_table_head(std::string_view title) {
  ImGui::Dummy({0, ui::px(6)});
  draw_line({std::string(title), {std::string(kSideNames[0]), std::string(kSideNames[1])}}, {ui::colors().accent, ui::Font::kBold});
  const ui::Rect head = ui::last_item();
  ui::fill_rect({{head.min.x, head.max.y + ui::px(3)}, {head.max.x, head.max.y + ui::px(4)}}, ui::colors().border);
  ImGui::Dummy({0, 0});
}

void draw_verdict(const Pair& pair, const diff::Row& row) {
  const VerdictLook look = look_of(row.verdict);
  ImGui::Dummy({ui::px(ui::kIconSize), ui::font(ui::Font::kBold).pixels});
  ui::draw_icon(ui::last_item().center(), look.icon, look.color);
  ImGui::SameLine();
  ui::paragraph(look.meaning, {.font = ui::Font::kBold});
  if (row.differences.empty() && diff::is_finding(row.verdict)) {
    ui::paragraph(printable(diff::describe(row, pair.sides[0]->model(), pair.sides[1]->model())));
  } else if (!row.note.empty()) {
    ui::paragraph(printable(row.note), ui::muted());
  }
  if (!row.differences.empty()) draw_table_head("What differs");
  for (const diff::Difference& difference : row.differences) {
    draw_line({difference.attribute, {difference.a, difference.b}}, {look.color, ui::Font::kBold});
  }
}

void offer_both_in_lab(const Pair& pair, size_t row, Host& host) {
  std::array<const Step*, 2> steps{};
  for (size_t side = 0; side < 2; ++side) {
    if (pair.layer_id(row, side) == kNoLayer) return;
    steps[side] = resize_step_of(pair.sides[side]->model().layers[pair.layer_id(row, side)]);
    if (steps[side] == nullptr) return;
  }
  const bool reproduced = !preset_of(*steps[0]).empty() && !preset_of(*steps[1]).empty();
  ImGui::Dummy({0, ui::px(2)});
  const ui::Disabled disabled(!reproduced);
  if (!ui::button("Compare in the resize lab",
                  reproduced ? "See what each does to a picture" : "No preset reproduces one of these layers",
                  {ui::Icon::kPhotoSizeSelectLarge, ui::Emphasis::kPrimary, ui::kFill})) {
    return;
  }
  OpenResizeLayers request;
  for (size_t side = 0; side < 2; ++side) {
    const OpenedModel& model = *pair.sides[side];
    const std::string label =
        fmt::format("{}: {}", kSideNames[side], printable(model.model().layers[pair.layer_id(row, side)].name));
    add_resize_layer(request, label, model.inference, AxisRoles(model.inference), *steps[side]);
  }
  host.send(std::move(request));
}

void add_layer_facts(std::vector<Line>& lines, const OpenedModel& opened, size_t side, LayerId id) {
  const auto add = [&](const std::string& name, std::string value) {
    auto line = std::ranges::find_if(lines, [&](const Line& old) { return old.name == name && old.values[side].empty(); });
    (line == lines.end() ? lines.emplace_back(Line{name}) : *line).values[side] = std::move(value);
  };
  const Layer& layer = opened.model().layers[id];
  add("name", layer.name);
  add("operator", layer.op);
  std::vector<std::string> shapes;
  for (const ValueId input : layer.inputs) {
    if (input == kNoValue || opened.model().values[input].constant || shapes.size() == kMostInputsShown) continue;
    shapes.push_back(shape_text(opened.inference.tensor(input)));
  }
  add("in", join(shapes, ", "));
  add("out", output_text(opened, id));
  for (size_t step = 0; step < std::min(layer.steps.size(), kMostStepsShown); ++step) {
    for (const Parameter& parameter : opened.inference.parameters_of(id, step)) {
      if (!parameter.value.empty()) add(parameter.name, parameter.value);
    }
  }
}

void draw_layers(const Pair& pair, size_t row) {
  std::vector<Line> lines;
  for (size_t side = 0; side < 2; ++side) {
    if (const LayerId id = pair.layer_id(row, side); id != kNoLayer) add_layer_facts(lines, *pair.sides[side], side, id);
  }
  draw_table_head("Layers");
  for (const Line& line : lines) draw_line(line);
}

}  // namespace

void draw_details(const Pair& pair, const View& view, const ui::Rect& area, Host& host) {
  const ui::Panel panel("Details", area);
  if (view.selected) {
    draw_verdict(pair, pair.comparison.rows[*view.selected]);
    offer_both_in_lab(pair, *view.selected, host);
    draw_layers(pair, *view.selected);
  } else {
    ui::paragraph("Select a row to see both layers.", ui::muted());
  }
  ui::heading("About this comparison");
  for (const std::string& note : pair.comparison.notes) ui::paragraph(printable(note), ui::muted());
}

}  // namespace shapescope::gui::comparing
