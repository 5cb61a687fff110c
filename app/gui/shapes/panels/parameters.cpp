#include <algorithm>

#include "app/gui/shapes/panels/parts.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

// Each number of a list one up or down: "3, 3" becomes "4, 4".
std::string stepped_numbers(const std::string& list, int step) {
  std::vector<std::string> numbers;
  for (const std::string_view piece : split(list, ',')) {
    const std::optional<int64_t> number = parse_integer(piece);
    if (!number || *number == kNoLeast || *number == kNoGreatest) return list;
    numbers.push_back(std::to_string(*number + step));
  }
  return join(numbers, ", ");
}

// How many cells of the grid a field takes.
float cells_for(const Parameter& parameter, float cell_width, float columns) {
  const float needed = std::max(ui::text_width(parameter.name, ui::Font::kSmall),
                                ui::text_width(parameter.value) + ui::px(parameter.choices.empty() ? 16 : 28));
  return std::clamp(std::ceil(needed / cell_width), 1.0F, columns);
}

// `edit` holds the parameter's present value.
void draw_parameter(const Context& context, Edit edit, const Parameter& parameter, float width) {
  const Document& document = context.document;
  const auto is_this = [&](const Edit& other) {
    return other.layer == edit.layer && other.step == edit.step && other.parameter == edit.parameter;
  };
  const auto made = std::ranges::find_if(document.scenario.edits, is_this);
  const bool edited = made != document.scenario.edits.end();
  if (edited) edit.value = made->value;
  const auto set = [&](const std::optional<std::string>& value) {
    Scenario scenario = document.scenario;
    std::erase_if(scenario.edits, is_this);
    if (value) scenario.edits.push_back({edit.layer, edit.step, edit.parameter, *value});
    context.commands.emplace_back(Suppose{std::move(scenario)});
  };

  const ui::ScopedId id(parameter.name);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, ui::px(2)});
  const std::string_view file_tip = "Edited. Click for the file's value.";
  if (ui::hit_area("Reset " + parameter.name, {width, ui::px(14)}, edited ? file_tip : parameter.name) && edited)
    set(std::nullopt);
  ui::Rect caption = ui::last_item();
  if (edited)
    ui::draw_icon(ui::cut(caption, ui::Side::kRight, ui::px(14)).center(), ui::Icon::kRestartAlt, changed_color(), 14);
  ui::draw_text(caption, parameter.name, {edited ? changed_color() : ui::colors().muted, ui::Font::kSmall});
  const std::string_view tip = "Change it and watch the effect. The file is never written.";
  if (parameter.choices.empty()) {
    ui::checked_field(
        parameter.name, printable(edit.value), tip, {.width = width, .hint = "not set"},
        [&](const std::string& text, bool entered) {
          if (text == edit.value || (text.empty() && !entered)) return;
          if (text.empty()) return set(std::nullopt);
          document.inference().operation_of(edit.layer, edit.step).with(edit.parameter, text);
          set(text);
        },
        [&](int step) { return stepped_numbers(edit.value, step); });
  } else {
    std::vector<ui::Choice> choices;
    for (const std::string& choice : parameter.choices) choices.push_back({choice});
    auto chosen = static_cast<int>(std::ranges::find(parameter.choices, edit.value) - parameter.choices.begin());
    if (ui::dropdown(parameter.name, choices, chosen, tip, width)) set(parameter.choices[chosen]);
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
}

}  // namespace

void draw_parameters(const Context& context, LayerId id) {
  constexpr size_t kMostSteps = 16;
  const std::vector<Step>& steps = context.document.model().layers[id].steps;
  std::vector<std::vector<Parameter>> by_step;
  for (size_t step = 0; step < std::min(steps.size(), kMostSteps); ++step) {
    by_step.push_back(context.document.inference().parameters_of(id, step));
    std::erase_if(by_step.back(), [](const Parameter& parameter) { return !parameter.editable; });
  }
  const auto with_any = std::ranges::count_if(by_step, [](const auto& list) { return !list.empty(); });
  if (with_any == 0 || !ui::section("What if")) return;
  const ui::ScopedId layer(id);
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float columns = std::max(1.0F, std::floor(ui::resolved_width(ui::kFill) / ui::px(92)));
  const float cell = std::floor((ui::resolved_width(ui::kFill) + gap) / columns);
  for (size_t step = 0; step < by_step.size(); ++step) {
    const ui::ScopedId scope(static_cast<int64_t>(step));
    if (with_any > 1 && !by_step[step].empty()) {
      ui::text(steps[step].label.empty() ? std::string(steps[step].operation.kind().name)
                                         : printable(steps[step].label));
    }
    for (const Parameter& parameter : by_step[step]) {
      const float width = cell * cells_for(parameter, cell - gap, columns) - gap;
      if (&parameter != by_step[step].data()) ui::same_line_if_fits(width);
      draw_parameter(context, {id, step, parameter.name, parameter.value}, parameter, width);
    }
  }
}

}  // namespace shapescope::gui::shapes
