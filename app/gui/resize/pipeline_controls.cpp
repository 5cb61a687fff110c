#include <algorithm>
#include <utility>

#include "app/gui/resize/panels.h"
#include "app/gui/ui/ui.h"
#include "core/resize/compare/step_fields.h"
#include "core/resize/pipeline/words.h"
#include "core/support/error.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

using preprocess::Pipeline;
using ui::px;

// The selected pane's steps; nothing while its text is being read, or if that failed.
std::optional<Pipeline> chosen_steps(const PanelContext& context) {
  const compare::Candidate& pane = context.bench.setup().own.chosen();
  if (pane.steps) return pane.steps;
  const compare::Result& result = context.study().results[context.bench.selected()];
  if (result.candidate.text != pane.text || result.candidate.given) return std::nullopt;
  return compare::pipeline_of(result);
}

// The pane no longer follows its text.
void set_steps(PanelContext& context, Pipeline pipeline, std::optional<size_t> field = {}) {
  const compare::Candidate& before = context.bench.setup().own.chosen();
  pipeline.only_for.reset();
  const std::string name = before.origin.empty() ? compare::label_of(before) : before.origin;
  context.edit(
      SetCandidate{{.origin = before.steps ? name : name + ", edited", .steps = std::move(pipeline)}, {}, field});
}

void draw_part_fields(PanelContext& context, const Pipeline& pipeline, size_t part) {
  Pipeline changed = pipeline;
  size_t place = 0;
  for (const compare::StepField& field : compare::fields_of_part(changed, part)) {
    ui::row_name(field.name, px(90));
    ++place;
    if (field.choices.empty()) {
      ui::checked_field(field.name, field.value, field.tip, {}, [&](const std::string& text, bool /*entered*/) {
        field.set(text);
        if (changed != pipeline) set_steps(context, changed, 16 * part + place);
      });
      continue;
    }
    std::vector<ui::Choice> choices(field.choices.size());
    std::ranges::transform(field.choices, choices.begin(), [](const std::string& word) { return ui::Choice{word}; });
    auto chosen = static_cast<int>(ranges::find(field.choices, field.value) - field.choices.begin());
    if (!ui::dropdown(field.name, choices, chosen, field.tip)) continue;
    field.set(field.choices[chosen]);
    set_steps(context, changed);
  }
}

// Right to left, in the step's row.
void draw_step_buttons(PanelContext& context, const Pipeline& pipeline, size_t part, ui::ScreenRect& row) {
  const auto button = [&](ui::Icon icon, std::string_view name, std::string_view tip, bool enabled) {
    ImGui::SetCursorScreenPos(cut(row, ui::Side::kRight, ImGui::GetFrameHeight()).min);
    const ui::Disabled disabled(!enabled);
    return ui::icon_button(icon, name, tip);
  };
  Pipeline changed = pipeline;
  std::vector<preprocess::PipelineStep>& steps = changed.steps;
  const auto move_to = [&](size_t other) {
    std::swap(steps[part - 1], steps[other - 1]);
    context.view_state.part = other;
    set_steps(context, changed);
  };
  if (button(ui::Icon::kClose, "Remove step", "Remove this step", true)) {
    steps.erase(steps.begin() + static_cast<ptrdiff_t>(part) - 1);
    context.view_state.part.reset();
    return set_steps(context, changed);
  }
  if (button(ui::Icon::kArrowDownward, "Move down", "Do this step later", part < steps.size())) move_to(part + 1);
  if (button(ui::Icon::kArrowUpward, "Move up", "Do this step earlier", part > 1)) move_to(part - 1);
}

std::string part_in_words(const Pipeline& pipeline, size_t part) {
  if (part == 0) return decoding_in_words(pipeline.decoding);
  if (part <= pipeline.steps.size()) return step_in_words(pipeline.steps[part - 1]);
  return pipeline.order.channels == ChannelOrder::kFirst ? "C,H,W" : "H,W,C";
}

void draw_part(PanelContext& context, const Pipeline& pipeline, size_t part) {
  const ui::ScopedId id(static_cast<int64_t>(part));
  const bool is_open = context.view_state.part == part;
  const std::string_view title = compare::part_title(pipeline, part);
  const std::string words = part_in_words(pipeline, part);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ui::ScreenRect row =
      ui::ScreenRect::at(corner, {ui::resolved_width(ui::kFill), is_open ? ImGui::GetFrameHeight() : px(24)});
  if (is_open) ui::fill_rect(row, ui::with_alpha(ui::colors().accent, ui::kTint), px(4));
  if (is_open && part > 0 && part <= pipeline.steps.size()) draw_step_buttons(context, pipeline, part, row);
  ImGui::SetCursorScreenPos(corner);
  if (ui::hit_area(title, row.size(), words)) context.view_state.part = is_open ? std::nullopt : std::optional(part);
  if (!is_open && ImGui::IsItemHovered()) ui::fill_rect(row, ui::colors().hover, px(4));
  ui::draw_icon(cut(row, ui::Side::kLeft, px(18)).center(), is_open ? ui::Icon::kExpandMore : ui::Icon::kChevronRight,
                ui::colors().muted, 14);
  cut(row, ui::Side::kLeft, ui::draw_text(row, title, {.font = ui::Font::kBold}) + px(6));
  if (is_open) return draw_part_fields(context, pipeline, part);
  ui::draw_text(row, words, {.color = ui::colors().muted, .font = ui::Font::kSmall, .keeps_start = true});
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
}

void draw_new_step_items(PanelContext& context, Pipeline pipeline) {
  const compare::Result& result = context.study().results[context.bench.selected()];
  const bool is_pipeline = context.bench.setup().own.chosen().is_pipeline();
  const size_t place =
      std::min(is_pipeline ? context.view_state.part.value_or(SIZE_MAX) : SIZE_MAX, pipeline.steps.size());
  const Image* before =
      result.run && place < result.run->pictures.size() ? result.run->pictures[place].image.get() : result.image.get();
  for (const preprocess::PipelineStep& step :
       compare::new_steps(before != nullptr ? resize::format_of(*before).size : resize::Size{224, 224})) {
    if (!ui::menu_item(preprocess::step_title(step), step_in_words(step))) continue;
    pipeline.steps.insert(pipeline.steps.begin() + static_cast<ptrdiff_t>(place), step);
    context.view_state.part = place + 1;
    set_steps(context, pipeline);
  }
}

void draw_pipeline_items(PanelContext& context, Drafts& drafts) {
  if (ui::menu_item("Paste", "Python, a printed transform, or Hugging Face's or timm's config, from the clipboard",
                    {.icon = ui::Icon::kContentCopy, .note = "Ctrl+V"})) {
    paste_pipeline(context);
  }
  if (ui::menu_item("Type…", "Write the lines here", {.icon = ui::Icon::kFunctions}))
    drafts.text = Drafts::PipelineText();
  if (ui::menu_item("Open a file…",
                    "Such a text, or a model that states its own input; a text can also be dropped here",
                    {.icon = ui::Icon::kFolderOpen})) {
    context.ask([&host = context.host](Workbench& bench) {
      host.send(ChooseFile{"Open a preprocessing pipeline",
                           [&bench](const std::string& path) { bench.open_pipeline(path); }});
    });
  }
}

}  // namespace

void paste_pipeline(PanelContext& context) {
  const char* clipboard = ImGui::GetClipboardText();
  if (clipboard == nullptr || trimmed(clipboard).empty())
    return context.host.send(ShowMessage{"The clipboard holds no text to read as a pipeline", ui::Tone::kWarning});
  context.edit(AddPipeline{compare::candidate_of_text("Pasted", clipboard)});
}

void draw_steps_editor(PanelContext& context, Drafts& drafts) {
  const ui::ProbeRegion region("Steps");
  const Lineup& lineup = context.bench.setup().own;
  const std::optional<Pipeline> pipeline = chosen_steps(context);
  if (pipeline && lineup.chosen().is_pipeline()) {
    for (size_t part = 0; part < compare::part_count(*pipeline); ++part) draw_part(context, *pipeline, part);
    ImGui::Dummy({0, px(1)});
  }
  const bool has_text = lineup.chosen().text != nullptr;
  const float half = (ui::resolved_width(ui::kFill) - ImGui::GetStyle().ItemSpacing.x) / 2;
  {
    const ui::Disabled disabled(!pipeline || pipeline->steps.size() >= preprocess::kMaxPipelineSteps);
    const bool pressed =
        ui::button("Add a step", "A crop, a pad, a mean or another step, after the open one or at the end",
                   {.icon = ui::Icon::kAdd, .width = has_text ? half : ui::kFill});
    if (const ui::Menu menu("Add a step", pressed, ui::last_item()); menu && pipeline)
      draw_new_step_items(context, *pipeline);
  }
  if (!has_text) return;
  ImGui::SameLine();
  if (ui::button("Edit text…", "The lines that this pane was read from", {.width = half}))
    drafts.text = {*lineup.chosen().text, lineup.selected};
}

void draw_pipeline_button(PanelContext& context, Drafts& drafts) {
  const bool pressed = ui::button("Add a pipeline", "A pane with a whole preprocessing: paste, type, open or drop one",
                                  {.icon = ui::Icon::kInsertDriveFile, .width = ui::kFill});
  if (const ui::Menu menu("Add a pipeline", pressed, ui::last_item()); menu) draw_pipeline_items(context, drafts);
}

void draw_pipeline_text(PanelContext& context, Drafts& drafts) {
  if (!drafts.text) return;
  const ui::Dialog dialog("A pipeline as text", {760, 460});
  ui::paragraph(
      "Lines of torchvision, Pillow, OpenCV, Ultralytics, TensorFlow or Keras, or a config of Hugging Face or timm. "
      "They are read, never executed.",
      ui::muted());
  auto& [text, pane] = *drafts.text;
  ui::text_area("Pipeline text", text, ui::free_area().height() - ImGui::GetFrameHeightWithSpacing());
  const bool accepted = ui::button("Read it", ui::own_keys("Show its steps and its result (Ctrl+Enter)"),
                                   {.emphasis = ui::Emphasis::kPrimary}) ||
                        ui::key_pressed(GLFW_KEY_ENTER, ui::kCtrl);
  ImGui::SameLine();
  if (!ui::button("Cancel", "Change nothing (Esc)") && !dialog.dismissed() && !accepted) return;
  const std::vector<compare::Candidate>& panes = context.bench.setup().own.panes;
  if (accepted && pane && *pane < panes.size()) {
    context.edit(SetCandidate{compare::candidate_of_text(panes[*pane].origin, text), pane});
  } else if (accepted) {
    context.edit(AddPipeline{compare::candidate_of_text("Typed", text)});
  }
  drafts.text.reset();
  ui::Dialog::close();
}

}  // namespace shapescope::gui::resizing
