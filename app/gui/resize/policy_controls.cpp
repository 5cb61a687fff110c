#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/gui/resize/panels.h"
#include "app/gui/ui/ui.h"
#include "core/resize/describe.h"
#include "core/support/error.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

constexpr std::string_view kTextbook = "textbook";

void begin_row(std::string_view name) { ui::row_name(name, ui::px(90)); }

// Returns the index of a new choice.
std::optional<size_t> choice_row(std::string_view name, std::string_view tip, const std::vector<std::string>& words,
                                 std::string_view current) {
  std::vector<ui::Choice> choices(words.size());
  std::ranges::transform(words, choices.begin(), [](const std::string& word) { return ui::Choice{word}; });
  auto chosen = static_cast<int>(ranges::find(words, current) - words.begin());
  begin_row(name);
  return ui::dropdown(name, choices, chosen, tip) ? std::optional<size_t>(chosen) : std::nullopt;
}

template <typename Value, size_t N>
bool field_row(std::string_view name, std::string_view tip, const std::array<Value, N>& values, Value& field) {
  std::vector<std::string> words(N);
  std::ranges::transform(values, words.begin(), [](Value value) { return std::string(resize::flag_word(value)); });
  const std::optional<size_t> chosen = choice_row(name, tip, words, resize::flag_word(field));
  if (chosen) field = values.at(*chosen);
  return chosen.has_value();
}

void draw_textbook_rows(PanelContext& context, compare::Candidate candidate) {
  resize::Policy& policy = candidate.policy;
  bool changed = field_row("Interpolation", "How the taps are weighed", compare::kInterpolations, policy.kernel);
  changed |= field_row("Sampling", "Where an output pixel looks in the source", compare::kSamplings, policy.sampling);
  changed |= field_row("Border", "What a tap outside the source reads", compare::kBorders, policy.border);
  changed |= ui::checkbox("Antialias", policy.antialias, "Widen the kernel when shrinking, so that every pixel counts");
  if (changed) context.edit(SetCandidate{compare::textbook_version(candidate)});
}

std::string options_text(const resize::Preset& preset) {
  return preset.options.empty() ? "none" : join(preset.options, ", ");
}

void draw_preset_rows(PanelContext& context, const compare::Candidate& candidate, const resize::Preset& own) {
  std::vector<std::string> methods;
  std::vector<std::string> options;
  std::vector<const resize::Preset*> variants;
  for (const resize::Preset& preset : resize::all_presets()) {
    if (preset.library != own.library) continue;
    if (ranges::count(methods, preset.method) == 0) methods.push_back(preset.method);
    if (preset.method != own.method) continue;
    options.push_back(options_text(preset));
    variants.push_back(&preset);
  }
  if (const auto chosen = choice_row("Method", "The library's own name for it", methods, own.method)) {
    context.edit(SetCandidate{compare::closest_preset(candidate, own.library, methods[*chosen])});
  }
  if (variants.size() < 2) return;
  if (const auto chosen = choice_row("Options", "The flags of the call", options, options_text(own))) {
    context.edit(SetCandidate{compare::candidate_of(*variants[*chosen], candidate)});
  }
}

// A text counts only when the typing ends: on the way to a wrong one lie right ones, such as pillow:box in pillow:boxx.
void draw_policy_field(PanelContext& context, Drafts& drafts, const compare::Candidate& candidate) {
  std::string text = drafts.policy.value_or(compare::label_of(candidate));
  const auto complaint = [&]() -> std::string {
    try {
      compare::parse_candidate(text);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  if (!drafts.policy) drafts.policy_pane = context.bench.setup().own.selected;
  const bool was_typing = drafts.policy.has_value();
  ui::text_field("Policy", text, "Type a preset such as torch:bilinear:antialias, or plain words, and press Enter",
                 {.invalid = was_typing && !complaint().empty()});
  drafts.policy = ImGui::IsItemActive() ? std::optional(text) : std::nullopt;
  const std::vector<compare::Candidate>& panes = context.bench.setup().own.panes;
  if (!was_typing || drafts.policy || drafts.policy_pane >= panes.size()) return;
  const compare::Candidate& before = panes[drafts.policy_pane];
  if (text == compare::label_of(before)) return;
  if (!complaint().empty()) {
    context.host.send(ShowMessage{complaint()});
    return;
  }
  compare::Candidate wanted = compare::parse_candidate(text);
  wanted.policy.border_value = before.policy.border_value;
  wanted.policy.ceil = before.policy.ceil;
  context.edit(SetCandidate{wanted, drafts.policy_pane});
}

void draw_pane_chips(PanelContext& context, const Lineup& lineup) {
  const float side = ImGui::GetFrameHeight();
  for (size_t i = 0; i < lineup.panes.size(); ++i) {
    if (ui::hit_area(fmt::format("Select {}", i + 1), {side, side}, compare::label_of(lineup.panes[i]))) {
      context.edit(SelectPane{i});
    }
    draw_pane_number(ui::last_item(), i, i == lineup.selected);
    ui::same_line_if_fits(i + 1 < lineup.panes.size() ? side : ui::button_width("Add a pane", ui::Icon::kAdd));
  }
  if (ui::button("Add a pane", "Another pane, to compare with (A)", {.icon = ui::Icon::kAdd})) {
    context.edit(AddPane{next_candidate(lineup)});
  }
}

void draw_pane_policy(PanelContext& context, Drafts& drafts, const compare::Candidate& candidate) {
  if (candidate.given) {
    ui::paragraph("This image was resized elsewhere, so it has no policy to change.", ui::muted());
    return;
  }
  if (candidate.is_pipeline()) return draw_steps_editor(context, drafts);
  draw_policy_field(context, drafts, candidate);
  std::vector<std::string> libraries = compare::libraries();
  libraries.emplace(libraries.begin(), kTextbook);
  const auto preset = candidate.preset.empty() ? std::nullopt : std::optional(resize::parse_preset(candidate.preset));
  if (const auto chosen = choice_row("Library", "Whose resize to reproduce; the textbook's has no quirks", libraries,
                                     preset ? preset->library : kTextbook)) {
    context.edit(SetCandidate{*chosen == 0 ? compare::textbook_version(candidate)
                                           : compare::closest_preset(candidate, libraries[*chosen])});
  }
  preset ? draw_preset_rows(context, candidate, *preset) : draw_textbook_rows(context, candidate);
  draw_steps_editor(context, drafts);
}

void draw_grid_controls(PanelContext& context, const Lineup& grid) {
  const std::array<ui::Choice, 2> kinds{
      {{"Textbook", "The plain definitions"}, {"acl", "The Arm Compute Library's reference, quirks included"}}};
  if (int kind = grid.chosen().preset.empty() ? 0 : 1; ui::segmented("Grid of", kinds, kind, ui::kFill)) {
    context.edit(SetGrid{kind == 1});
  }
  if (ui::button("Open as a pane", "Add the selected combination to your own panes",
                 {.icon = ui::Icon::kOpenInNew, .width = ui::kFill})) {
    context.edit(AddPane{grid.chosen()});
  }
}

void draw_sweep_buttons(PanelContext& context) {
  ui::heading("Sweep all");
  const std::array<ui::Choice, 4> sweeps{{{"Interpolations", "A pane for each interpolation"},
                                          {"Samplings", "A pane for each sampling"},
                                          {"Borders", "A pane for each border"},
                                          {"Libraries", "A pane for each library, as it is called by default"}}};
  const float width = (ui::resolved_width(ui::kFill) - ImGui::GetStyle().ItemSpacing.x) / 2;
  for (size_t i = 0; i < sweeps.size(); ++i) {
    if (i % 2 == 1) ImGui::SameLine();
    if (ui::button(sweeps.at(i).name, sweeps.at(i).tip + ui::own_keys("; Ctrl+Z brings yours back"),
                   {.width = width})) {
      context.edit(SweepPanes{static_cast<compare::Sweep>(i),
                              compare::pipeline_of(context.study().results[context.bench.selected()])});
    }
  }
}

}  // namespace

void draw_policy_controls(PanelContext& context, Drafts& drafts) {
  const Setup& setup = context.bench.setup();
  const Lineup& lineup = setup.shown();
  if (setup.view == PaneArrangement::kGrid) {
    ui::heading("Grid");
    draw_grid_controls(context, lineup);
  } else {
    ui::heading("Panes");
    draw_pane_chips(context, lineup);
    draw_pipeline_button(context, drafts);
    draw_pane_policy(context, drafts, lineup.chosen());
  }
  if (const auto reader = ranges::find_if(lineup.panes, compare::reads_border_value); reader != lineup.panes.end()) {
    begin_row("Border value");
    double value = reader->policy.border_value;
    if (ui::real_field("Border value", value, -1e9, 1e9, "What a constant border holds, in every pane")) {
      context.edit(SetBorderValue{value});
    }
  }
  draw_sweep_buttons(context);
}

}  // namespace shapescope::gui::resizing
