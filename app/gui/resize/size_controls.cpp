#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/flags/resize_options.h"
#include "app/gui/resize/panels.h"
#include "app/gui/ui/ui.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::gui::resizing {
namespace {

using resize::Scale;
using resize::Size;

constexpr double kLeastFactor = 1e-6;
constexpr double kGreatestFactor = 1e6;

int whole_side(double length) { return static_cast<int>(std::clamp<double>(std::round(length), 1, kMaxImageSide)); }

Size size_of_target(const resize::Target& target, Size source) {
  if (const auto* scale = std::get_if<Scale>(&target)) {
    return {whole_side(source.width * scale->x), whole_side(source.height * scale->y)};
  }
  return std::get<Size>(target);
}

// To four digits, so that it can be read and typed over.
double factor_between(int from, int to) { return *parse_real(fmt::format("{:.4g}", static_cast<double>(to) / from)); }

Size with_side(Size size, bool vertical, int64_t length, Size source, bool keep_aspect) {
  const double factor = static_cast<double>(length) / (vertical ? source.height : source.width);
  if (keep_aspect) size = {whole_side(source.width * factor), whole_side(source.height * factor)};
  (vertical ? size.height : size.width) = static_cast<int>(length);
  return size;
}

// Either field also takes a whole size, such as 224x224.
void draw_side_field(PanelContext& context, Size size, Size source, bool vertical, bool keep_aspect, float width) {
  const int length = vertical ? size.height : size.width;
  const auto take = [&](const std::string& text, bool /*entered*/) {
    const std::optional<int64_t> side = parse_integer(text);
    if (side && (*side < 1 || *side > kMaxImageSide)) fail("Type a number from 1 to {}", kMaxImageSide);
    if (side == length) return;
    context.edit(SetTarget{side ? with_side(size, vertical, *side, source, keep_aspect) : flags::parse_size(text)});
  };
  ui::checked_field(vertical ? "Height" : "Width", std::to_string(length),
                    vertical ? "The result's height" : "The result's width", {.width = width}, take,
                    [length](int step) { return std::to_string(whole_side(length + step)); });
}

void draw_size_slider(PanelContext& context, Size source, bool keep_aspect) {
  const resize::Target& target = context.bench.setup().target;
  const Size size = size_of_target(target, source);
  const int64_t greatest = std::max({source.width, std::min(source.width * 8, 2048), 64});
  const std::array<int64_t, 3> marks{std::max(source.width / 2, 1), source.width,
                                     std::min<int64_t>(int64_t{2} * source.width, greatest)};
  int64_t width = size.width;
  if (!ui::slider("Drag the width", width, 1, greatest, "The result's width; the marks are half, the same and double",
                  {.logarithmic = true, .marks = marks})) {
    return;
  }
  if (const auto* scale = std::get_if<Scale>(&target)) {
    const double factor = factor_between(source.width, static_cast<int>(width));
    context.edit(SetTarget{Scale{factor, keep_aspect ? factor : scale->y}});
  } else {
    context.edit(SetTarget{with_side(size, false, width, source, keep_aspect)});
  }
}

}  // namespace

void draw_size_controls(PanelContext& context, Drafts& drafts) {
  const Setup& setup = context.bench.setup();
  const Size source = resize::format_of(*context.bench.source()->image).size;
  const Size size = size_of_target(setup.target, source);
  const auto* scale = std::get_if<Scale>(&setup.target);

  ImGui::Dummy({0, ui::px(2)});
  ui::label("Resize to", {.font = ui::Font::kBold});
  const std::array<ui::Choice, 2> kinds{{{"Size", "Give the result's width and height"},
                                         {"Scale", "Give factors; libraries round the size and place samples apart"}}};
  ui::same_line_right(ui::segmented_width(kinds));
  if (int kind = scale != nullptr ? 1 : 0; ui::segmented("Given as", kinds, kind)) {
    const double across = factor_between(source.width, size.width);
    const bool even = drafts.keep_aspect && with_side(size, false, size.width, source, true) == size;
    context.edit(SetTarget{kind == 0 ? resize::Target(size)
                                     : Scale{across, even ? across : factor_between(source.height, size.height)}});
  }

  draw_field_pair(ImGui::GetFrameHeight() + ui::px(4), [&](bool vertical, float width) {
    if (scale == nullptr) {
      draw_side_field(context, size, source, vertical, drafts.keep_aspect, width);
      return;
    }
    Scale wanted = *scale;
    double& factor = vertical ? wanted.y : wanted.x;
    if (ui::real_field(vertical ? "Scale y" : "Scale x", factor, kLeastFactor, kGreatestFactor,
                       vertical ? "The factor for the height" : "The factor for the width", width)) {
      context.edit(SetTarget{drafts.keep_aspect ? Scale{factor, factor} : wanted});
    }
  });
  ImGui::SameLine(0, ui::px(4));
  if (ui::icon_button(drafts.keep_aspect ? ui::Icon::kLink : ui::Icon::kLinkOff, "Keep the aspect",
                      "Whether the width and the height change together", drafts.keep_aspect)) {
    drafts.keep_aspect = !drafts.keep_aspect;
  }
  draw_size_slider(context, source, drafts.keep_aspect);
  if (bool ceil = setup.shown().chosen().policy.ceil;
      scale != nullptr && ui::checkbox("Round the size up", ceil, "The ceil policy, in every pane that has one")) {
    context.edit(SetCeil{ceil});
  }
}

}  // namespace shapescope::gui::resizing
