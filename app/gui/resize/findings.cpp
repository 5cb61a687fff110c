#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/gui/resize/panels.h"
#include "app/gui/ui/ui.h"
#include "core/resize/compare/captions.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

using ui::px;

// A line that can be chosen. Returns whether it was; `row` is what is left to draw in.
bool list_row(std::string_view name, std::string_view tip, bool current, ui::ScreenRect& row) {
  const bool pressed = ui::hit_area(name, {ui::resolved_width(ui::kFill), px(24)}, tip);
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y);
  row = ui::last_item();
  if (current || ImGui::IsItemHovered()) {
    ui::fill_rect(row, current ? ui::with_alpha(ui::colors().accent, ui::kTint) : ui::colors().hover, px(4));
  }
  row = row.inset(px(4), 0);
  return pressed;
}

void draw_identification(PanelContext& context, const Identification& found) {
  constexpr ptrdiff_t kNearMisses = 5;
  const ui::ProbeRegion region("Identify");
  const auto exact = ranges::count_if(found.matches, &resize::Match::exact);
  ui::heading("What made " + found.given.origin);
  if (found.recovery) return draw_recovery(*found.recovery);
  if (found.swapped) {
    ui::notice(ui::Tone::kWarning,
               "The images seem to be swapped: " + (found.swapped->exact
                                                        ? found.swapped->preset + " makes the source from this one."
                                                        : "the source is near to a resize of this one."));
    if (context.bench.source_is_file() &&
        ui::button("Swap them", "Open this image as the source, and identify the other",
                   {.icon = ui::Icon::kSwapHoriz, .emphasis = ui::Emphasis::kPrimary})) {
      context.ask(&Workbench::swap_images);
    }
  } else if (exact == 0) {
    ui::notice(ui::Tone::kWarning, "No preset matches exactly. These come closest.");
  } else {
    ui::notice(ui::Tone::kGood,
               exact == 1 ? found.matches.front().preset + " matches exactly."
                          : fmt::format("{} presets match exactly; these images cannot tell them apart.", exact));
  }
  const compare::Candidate& chosen = context.bench.setup().shown().chosen();
  std::string note;
  for (ptrdiff_t i = 0; i < std::min(exact + kNearMisses, std::ssize(found.matches)); ++i) {
    const resize::Match& match = found.matches[i];
    const ui::ScopedId id(i);
    ui::ScreenRect row;
    if (list_row(match.preset, fmt::format("Show {} beside the image", match.preset), match.preset == chosen.preset,
                 row)) {
      context.ask([i](Workbench& bench) { bench.show_match(i); });
    }
    const std::string verdict = match.exact ? "exact" : "up to " + compare::value_text(match.max_error, 3);
    const ImU32 color = match.exact ? ui::colors().good : ui::colors().muted;
    cut(row, ui::Side::kRight, ui::draw_text(row, verdict, {color, ui::Font::kSmall, ui::TextAlign::kRight}) + px(8));
    ui::draw_text(cut(row, ui::Side::kLeft, px(22)), std::to_string(match.rank), ui::muted(ui::Font::kSmall));
    ui::draw_text(row, match.preset);
    if (match.preset == chosen.preset) note = match.note;
  }
  ImGui::Dummy({0, px(2)});
  if (!note.empty()) ui::paragraph(fmt::format("It was {}. The pane shows the preset alone.", note), ui::muted());
}

// The call of a preset that is far off would pass for an answer.
bool is_poor_match(const Identification* found, const compare::Candidate& candidate) {
  return found != nullptr && !found->recovery && !found->matches.front().close && !candidate.preset.empty();
}

void draw_side(size_t pane, std::string_view text, bool selected) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  draw_pane_number(ui::ScreenRect::at(corner, {px(16), px(16)}), pane, selected);
  ImGui::Indent(px(23));
  ui::paragraph(text);
  ImGui::Unindent(px(23));
}

void draw_measures(PanelContext& context, size_t index, const compare::ResultComparison& comparison) {
  constexpr std::array<std::string_view, compare::kMetricNames.size()> kTips{
      "The largest difference in any channel", "The share of pixels in which any channel differs",
      "Peak signal-to-noise ratio; higher is closer", "Structural similarity; 1 is the same",
      "How far the content lies right of and below the reference's, in pixels of the result"};
  if (!comparison.obstacle.empty()) {
    ui::notice(ui::Tone::kWarning, "The pixels cannot be compared: " + comparison.obstacle + ".");
    return;
  }
  if (comparison.error.differing == 0) {
    if (comparison.steps && !comparison.steps->same) return;
    ui::notice(ui::Tone::kGood,
               comparison.undefined.any() ? "Equal wherever both are defined." : "Every pixel is equal.");
    return;
  }
  const auto texts = compare::metric_texts(comparison);
  for (size_t i = 0; i < texts.size(); ++i) ui::fact(compare::kMetricNames.at(i), texts.at(i), kTips.at(i));
  if (ui::link("Go to the greatest error", "Pin that pixel and zoom in on it")) {
    const Image& image = *context.study().results[index].image;
    context.view_state.pinned = {(comparison.error.worst_x + 0.5) / image.width(),
                                 (comparison.error.worst_y + 0.5) / image.height()};
    context.view_state.zoom_to(std::min(context.view_state.zoom_for_values, context.view_state.zoom_for_taps));
    context.edit(SelectPane{index});
  }
}

void draw_comparison(PanelContext& context) {
  const Study& study = context.study();
  const ui::ProbeRegion region("Comparison");
  const size_t selected = context.bench.selected();
  const size_t index = selected != study.reference ? selected : (selected + 1) % study.results.size();
  ui::heading("Comparison");
  // The differences of pipelines speak of A and B.
  const bool has_letters = (study.results[index].run || study.results[study.reference].run) &&
                           !study.results[index].candidate.given && !study.results[study.reference].candidate.given;
  draw_side(index, (has_letters ? "B: " : "") + compare::label_of(study.results[index].candidate), index == selected);
  draw_side(study.reference,
            (has_letters ? "against A: " : "against ") + compare::label_of(study.results[study.reference].candidate),
            index != selected);
  if (index == selected && study.is_grid &&
      ui::link("Make it the reference", "Measure the others against the selected pane (R)")) {
    context.edit(SetReference{index});
  }
  const compare::ResultComparison* comparison = study.comparison(index);
  if (comparison == nullptr) {
    ui::text("Measuring…", ui::muted());
    return;
  }
  draw_measures(context, index, *comparison);
  if (comparison->steps) draw_step_differences(*comparison->steps);
  const auto draw_fields = [&](std::string_view title, const std::vector<resize::FieldDifference>& fields, bool open) {
    if (fields.empty() || !ui::section(title, open)) return;
    for (const resize::FieldDifference& field : fields) {
      ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
      ui::text(field.name, ui::muted(ui::Font::kSmall));
      draw_side(index, field.a, false);
      ImGui::PopStyleVar();
      draw_side(study.reference, field.b, false);
    }
  };
  draw_fields("Where the policies differ", comparison->causes.possible, true);
  draw_fields("Differences with no effect here", comparison->causes.ruled_out, false);
}

// The textbook's call is this program's.
std::string call_text(const compare::Result& result) {
  const compare::Candidate& candidate = result.candidate;
  const resize::Policy& policy = candidate.policy;
  const resize::Target& target = result.target;
  if (!candidate.preset.empty()) {
    resize::Preset preset = resize::parse_preset(candidate.preset);
    preset.policy = policy;
    return resize::call_of(preset, result.plan->source.size, target);
  }
  const auto* scale = std::get_if<resize::Scale>(&target);
  return fmt::format(
      "shapescope resize IN -o OUT {} --interpolation {} --sampling {} --border {}{}{}{}",
      scale != nullptr ? fmt::format("--scale {},{}{}", scale->x, scale->y, policy.ceil ? " --ceil" : "")
                       : fmt::format("--size {}x{}", result.image->width(), result.image->height()),
      resize::flag_word(policy.kernel), resize::flag_word(policy.sampling), resize::flag_word(policy.border),
      compare::reads_border_value(candidate) ? fmt::format(" --border-value {}", policy.border_value) : "",
      policy.antialias ? " --antialias" : "", result.as_stored ? " --orientation stored" : "");
}

void draw_call(PanelContext& context, const compare::Result& result) {
  const ui::ProbeRegion region("Call");
  const std::string& preset = result.candidate.preset;
  const std::string call = call_text(result);
  ui::label(preset.empty() ? "The command" : "The call of " + preset.substr(0, preset.find(':')),
            {.font = ui::Font::kBold});
  ui::same_line_right(ImGui::GetFrameHeight());
  if (ui::icon_button(ui::Icon::kContentCopy, "Copy the call",
                      ui::own_keys("Copy what makes the selected result (Ctrl+C)")) ||
      ui::shortcut(GLFW_KEY_C, ui::kCtrl)) {
    context.host.copy(call, call);
  }
  ui::paragraph(call, ui::muted(ui::Font::kSmall));
  const std::string caveat = preset.empty() ? "" : caveat_of(resize::parse_preset(preset));
  if (!caveat.empty()) ui::notice(ui::Tone::kWarning, caveat + ".");
}

void draw_policy_fields(const resize::Policy& policy) {
  for (const resize::Field& field : resize::fields_of(policy)) {
    ui::text(field.quirk ? field.name + " (a quirk)" : field.name, ui::muted(ui::Font::kSmall));
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(4));
    ui::paragraph(field.value);
  }
}

}  // namespace

void draw_findings(PanelContext& context) {
  const Study& study = context.study();
  const compare::Result& result = study.results[context.bench.selected()];
  if (const Identification* found = context.bench.identification()) draw_identification(context, *found);
  if (result.plan && !is_poor_match(context.bench.identification(), result.candidate)) draw_call(context, result);
  if (result.run) draw_pipeline_code(context, *result.run);
  if (study.results.size() > 1) {
    draw_comparison(context);
  } else if (result.candidate.is_pipeline()) {
    ui::heading("Comparison");
    ui::paragraph("Add a second pipeline to see where the two differ, and how to mend it.", ui::muted());
  } else {
    ui::heading("Comparison");
    ui::paragraph("With two panes or more, this shows how far apart they are, and why.", ui::muted());
    if (ui::button("Compare the libraries", "A pane for each library, as it is called by default",
                   {.emphasis = ui::Emphasis::kPrimary})) {
      context.edit(SweepPanes{compare::Sweep::kLibraries});
    }
  }
  if (!result.candidate.given && !result.candidate.is_pipeline() && ui::section("The whole policy", false))
    draw_policy_fields(result.candidate.policy);
}

}  // namespace shapescope::gui::resizing
