#include <array>
#include <cmath>

#include "app/gui/resize/panels.h"
#include "app/gui/shell/plot_view.h"
#include "app/gui/ui/ui.h"
#include "core/figures/sheet/steps.h"
#include "core/resize/compare/captions.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

// Messages name a file's words, and start in lower case.
std::string finding_sentence(const std::string& words) {
  std::string sentence = printable(words);
  if (!sentence.empty() && sentence[0] >= 'a' && sentence[0] <= 'z' && !sentence.starts_with("cv2"))
    sentence[0] -= 'a' - 'A';
  return sentence.ends_with('.') ? sentence : sentence + '.';
}

}  // namespace

void draw_recovery(const resize::Recovery& recovery) {
  ui::notice(recovery.exact() ? ui::Tone::kGood : ui::Tone::kWarning, verdict_of(recovery));
  if (recovery.doubts.empty() || !ui::section("What the two cannot tell", false)) return;
  for (const std::string& doubt : recovery.doubts) ui::paragraph(doubt, {.font = ui::Font::kSmall});
}

void draw_step_differences(const preprocess::PipelineComparison& comparison) {
  if (comparison.same && comparison.greatest_error > 0)
    ui::notice(ui::Tone::kGood, "The tensors differ only in the last digits of floats.");
  if (!comparison.differences.empty() && ui::section("Where the pipelines differ", true)) {
    for (const preprocess::PipelineDifference& difference : comparison.differences) {
      ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {ui::px(8), ui::px(3)});
      const std::string effect = std::isfinite(difference.effect)
                                     ? "moves it by " + compare::value_text(difference.effect, 2)
                                     : "changes the shape";
      std::string cause = finding_sentence(replace_all(cause_word(difference.cause), "-", " "));
      cause.pop_back();
      ui::text(cause, {.font = ui::Font::kBold});
      ui::same_line_right(ui::text_width(effect, ui::Font::kSmall));
      ui::text(effect, ui::muted(ui::Font::kSmall));
      ui::tooltip("The root mean square by which this alone moves the reference's tensor");
      ui::paragraph(finding_sentence(difference.why), {.font = ui::Font::kSmall});
      ImGui::PopStyleVar();
      ui::paragraph(finding_sentence(difference.fix), {ui::colors().accent, ui::Font::kSmall});
      ImGui::Dummy({0, ui::px(1)});
    }
  }
  if (comparison.notes.empty() || !ui::section("Differences with no effect here", false)) return;
  for (const std::string& note : comparison.notes) ui::paragraph(finding_sentence(note), {.font = ui::Font::kSmall});
}

void draw_pipeline_code(PanelContext& context, const compare::PipelineRun& run) {
  using preprocess::CodeLibrary;
  const auto copy = [&](CodeLibrary library) {
    context.ask([pipeline = run.pipeline, library](Workbench& bench) { bench.copy_code(pipeline, library); });
  };
  const bool pressed =
      ui::button("Copy as code", ui::own_keys("The selected pipeline for a library; Ctrl+C takes its own"),
                 {.icon = ui::Icon::kContentCopy, .width = ui::kFill});
  if (const ui::Menu menu("Copy as code", pressed, ui::last_item()); menu) {
    constexpr std::array kNames{"torchvision", "Pillow", "OpenCV", "OpenCV in C++", "TensorFlow"};
    for (size_t i = 0; i < kNames.size(); ++i) {
      if (ui::menu_item(kNames[i], "A message says how near that code comes")) copy(static_cast<CodeLibrary>(i));
    }
  }
  if (ui::shortcut(GLFW_KEY_C, ui::kCtrl)) copy(native_library(run.pipeline));
  if (const preprocess::StepPlan* step = run.resize_step()) {
    const std::string caveat = caveat_of(std::get<preprocess::ResizeStep>(step->step).preset);
    if (!caveat.empty()) ui::notice(ui::Tone::kWarning, caveat + ".");
  }
  for (const std::string& note : run.notes) ui::notice(ui::Tone::kInfo, finding_sentence(note));
}

void draw_steps_strip(PanelContext& context, size_t pane, const std::optional<Focus>& focus,
                      const ui::ScreenRect& place) {
  const ui::Panel panel("Step pictures", place);
  const std::shared_ptr<const compare::PipelineRun>& run = context.study().results[pane].run;
  const bool is_selected = pane == context.bench.selected();
  figures::StepsView view{.selected = is_selected ? context.view_state.part : std::nullopt, .sharpness = ui::scale()};
  if (focus) view.pixel = {focus->x, focus->y};
  const auto height = static_cast<int64_t>(std::max(place.height() / ui::scale() - 25, 110.0F));
  const PlotKey key{run,
                    {focus ? focus->y * kMaxImageSide + focus->x : -1,
                     256 * height + (view.selected ? static_cast<int64_t>(*view.selected) : -1)}};
  const auto part = draw_plot("Steps", key, context.host, [&](double width, const figures::Palette& palette) {
    return figures::steps_plot(*run, view, width, static_cast<double>(height), palette);
  });
  if (part) context.view_state.part = static_cast<size_t>(*part);
}

}  // namespace shapescope::gui::resizing
