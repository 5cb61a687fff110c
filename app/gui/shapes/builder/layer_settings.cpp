#include <cmath>

#include "app/gui/shapes/builder/layer_list.h"
#include "app/gui/shapes/panels/parts.h"
#include "app/gui/ui/keyboard.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

// The card of the chosen layer.
namespace shapescope::gui::shapes {
namespace {

// Those that change no shape and are seldom set show only where the text sets them.
bool is_worth_a_field(const Construction::Given& setting) {
  return setting.value != nullptr ||
         !is_one_of(setting.name, {"device", "dtype", "inplace", "padding_mode", "eps", "momentum", "affine",
                                   "track_running_stats", "return_indices", "count_include_pad", "divisor_override",
                                   "recompute_scale_factor", "layer_norm_eps", "align_corners"});
}

float card_width() { return ui::resolved_width(ui::kFill) - ui::px(10); }

}  // namespace

void LayerList::change_by_field(const DocumentContext& context, const builder::NetworkChange& wanted) {
  if (field_start_.field != ImGui::GetItemID())
    field_start_ = {ImGui::GetItemID(), context.document.draft->current_network(), context.document.scenario.bindings};
  send(context, apply_change(*field_start_.network, field_start_.bindings, wanted));
}

void LayerList::draw_setting(const DocumentContext& context, const Construction::Given& setting, float width) {
  const bool is_input_size = &setting == input_size_setting(chosen_row());
  const bool is_locked = is_input_size && builder::is_locked(*network_, chosen_row());
  const std::string name = printable(setting.name);
  const std::string code =
      printable(setting.value != nullptr ? network_->read.tree->text_of(*setting.value) : setting.shown);
  const ui::ScopedId id(name);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, ui::px(2)});
  ImGui::Dummy({width, ui::px(14)});
  ui::ScreenRect caption = ui::last_item();
  caption.max.x += ui::px(5);
  ui::draw_text(caption, name, {.color = ui::colors().muted, .font = ui::Font::kSmall, .keeps_start = true});
  const float lock_width = is_input_size ? ImGui::GetFrameHeight() : 0;
  if (is_one_of(code, {"True", "False"})) {
    if (ui::button(code, fmt::format("Make {} {}", name, code == "True" ? "False" : "True"), {.width = width}))
      change(context, builder::SetArgument{chosen_, setting.name, code == "True" ? "False" : "True"});
  } else {
    const std::string tip = setting.shown.empty() || code == setting.shown
                                ? name + ", as Python. Up and Down step a number."
                                : fmt::format("{} = {}", code, printable(setting.shown));
    ui::checked_field(
        name, code, tip, {.width = width - lock_width},
        [&](const std::string& text, bool entered) {
          if (trimmed(text).empty() == entered)
            change_by_field(context, builder::SetArgument{chosen_, setting.name, text});
        },
        [&](int step) {
          const std::optional<int64_t> number = parse_integer(setting.shown);
          return number && std::abs(*number / 2) < kNoGreatest / 4 ? std::to_string(*number + step) : code;
        });
  }
  if (is_input_size) {
    ImGui::SameLine(0, 0);
    if (ui::icon_button(is_locked ? ui::Icon::kLock : ui::Icon::kLockOpen, is_locked ? "Unlock" : "Lock",
                        is_locked ? "It keeps this size. Click to let it follow its input again."
                                  : "It follows its input when you change a layer before it. Click to keep this size.",
                        is_locked))
      change(context, builder::LockInputSize{chosen_, !is_locked});
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
}

void LayerList::draw_input_shape(const DocumentContext& context) {
  const Document& document = context.document;
  const std::optional<ShapeSpec> shape = input_spec(document.model(), document.scenario.bindings, chosen_row().output);
  const bool is_bound = document.scenario.bindings.inputs.contains(chosen_row().name);
  ui::checked_field("Input shape", shape ? replace_all(to_string(*shape), "×", ", ") : "",
                    "Batch, channels, height and width; or any other sizes. The layers follow.",
                    {.width = card_width() - (is_bound ? ImGui::GetFrameHeight() : 0), .hint = "1, 3, 32, 32"},
                    [&](const std::string& text, bool entered) {
                      const ShapeSpec typed = parse_shape_spec(text);
                      // Another number of axes may be a shape that is half typed.
                      if (!typed.empty() && (entered || !shape || typed.size() == shape->size()))
                        change_by_field(context, builder::SetInputShape{chosen_, typed});
                    });
  if (!is_bound) return;
  ImGui::SameLine(0, 0);
  if (!ui::icon_button(ui::Icon::kRestartAlt, "Reset the input",
                       "This shape is only being tried. Go back to that of the text."))
    return;
  Bindings bindings = document.scenario.bindings;
  bindings.inputs.erase(chosen_row().name);
  context.set_scenario(std::move(bindings));
}

void LayerList::draw_skip_menu(const DocumentContext& context, std::string_view name, bool has_layer) {
  const std::vector<int> sources = network_->skip_sources(chosen_);
  const ui::Disabled disabled(sources.empty());
  const bool pressed =
      ui::button(name, has_layer ? "Join an earlier result to this one, through a layer that makes it fit"
                                 : "Join an earlier result to this one, as it is");
  const ui::Menu menu(name, pressed, ui::last_item());
  if (!menu) return;
  float& concatenates = context.host.kept("builder.concatenates", 0);
  const ui::Choice joins[] = {{"Add", "As in a ResNet. The shapes must agree."},
                              {"Concatenate", "Along the channels, as in a U-Net. The other sizes must agree."}};
  if (int join = concatenates != 0 ? 1 : 0; ui::segmented("Join", joins, join)) concatenates = static_cast<float>(join);
  ui::menu_heading("From");
  for (size_t place = sources.size(); place-- > 0;) {
    const builder::ListedLayer& source = network_->rows[sources[place]];
    const std::string shape =
        source.output == kNoValue ? "" : shape_text(context.document.inference().tensor(source.output));
    const ui::ScopedId id(sources[place]);
    if (ui::menu_item(printable(source.name), "", {.note = shape}))
      change(context, builder::AddSkip{sources[place], chosen_, concatenates != 0, has_layer});
  }
}

void LayerList::draw_actions(const DocumentContext& context) {
  draw_skip_menu(context, "Skip", false);
  ImGui::SameLine(0, ui::px(4));
  draw_skip_menu(context, "Branch", true);
  ui::same_line_right(3 * ImGui::GetFrameHeight() + ui::px(10));
  const auto offer = [&](ui::Icon icon, const char* name, std::string_view tip, bool is_possible,
                         const builder::NetworkChange& wanted) {
    const ui::Disabled disabled(!is_possible || coming_.has_value());
    if (ui::icon_button(icon, name, tip)) change(context, wanted);
  };
  offer(ui::Icon::kArrowUpward, "Move up", ui::own_keys("Put it before the layer above (Alt+Up)"),
        network_->neighbour_of(chosen_, -1) != builder::kNoRow, builder::MoveLayer{chosen_, -1});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kArrowDownward, "Move down", ui::own_keys("Put it after the layer below (Alt+Down)"),
        network_->neighbour_of(chosen_, 1) != builder::kNoRow, builder::MoveLayer{chosen_, 1});
  ImGui::SameLine(0, 0);
  offer(ui::Icon::kDelete, "Delete", "Take this layer out (Delete)", network_->can_remove(chosen_),
        builder::RemoveLayer{chosen_});
}

void LayerList::draw_settings(const DocumentContext& context) {
  const builder::ListedLayer& row = chosen_row();
  if (row.is_input()) return draw_input_shape(context);
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float columns = std::max(1.0F, std::floor((card_width() + gap) / ui::px(82)));
  const float cell = std::floor((card_width() + gap) / columns);
  float used = columns;
  for (const Construction::Given& setting : row.settings) {
    if (!is_worth_a_field(setting)) continue;
    const float lock = &setting == input_size_setting(row) ? ImGui::GetFrameHeight() : 0;
    // By what it came to, so that a field keeps its place while it is typed in.
    const float needed = std::max(ui::text_width(setting.name, ui::Font::kSmall) - ui::px(5),
                                  ui::text_width(setting.shown) + ui::px(12) + lock);
    const float cells = std::clamp(std::ceil((needed + gap) / cell), 1.0F, columns);
    used += cells;
    if (used <= columns) ImGui::SameLine();
    if (used > columns) used = cells;
    draw_setting(context, setting, cell * cells - gap);
  }
  if (row.is_shared && ranges::any_of(row.settings, is_worth_a_field))
    ui::paragraph("Other layers come from the same line, and change with it.", ui::muted(ui::Font::kSmall));
  if (row.node != nullptr) return draw_actions(context);
  const bool is_of_torch = network_->read.definition != nullptr || !network_->read.constructions.empty();
  ui::paragraph(is_of_torch ? "To move or delete it, change the text." : "To change it, change the text.",
                ui::muted(ui::Font::kSmall));
}

}  // namespace shapescope::gui::shapes
