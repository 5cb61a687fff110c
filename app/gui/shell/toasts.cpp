#include "app/gui/shell/toasts.h"

#include <cmath>

#include <fmt/core.h>
#include <imgui_internal.h>

#include "app/gui/ui/ui.h"
#include "core/support/text.h"

namespace shapescope::gui {

void Toasts::add(const ShowMessage& message) {
  constexpr size_t kMostShown = 3;
  const std::string text = printable(message.text);
  std::erase_if(toasts_, [&](const Toast& toast) { return toast.message.text == text; });
  if (toasts_.size() == kMostShown) toasts_.erase(toasts_.begin());
  toasts_.push_back({{text, message.tone}, ui::seconds_now()});
}

void Toasts::draw(float floor) {
  constexpr double kSecondsShown = 4;
  const ui::ProbeRegion region("Messages");
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  float bottom = std::min(floor, display.y) - ui::px(20);
  for (size_t index = toasts_.size(); index-- > 0;) {
    const ShowMessage& message = toasts_[index].message;
    const float width = std::min({ui::text_width(message.text) + ui::px(92), ui::px(640), display.x - ui::px(40)});
    ImGui::SetNextWindowPos({std::floor(display.x / 2), bottom}, ImGuiCond_Always, {0.5F, 1});
    ImGui::SetNextWindowSize({width, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, ui::px(8));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {ui::px(42), ui::px(12)});
    ImGui::PushStyleColor(ImGuiCol_WindowBg, ui::colors().raised);
    ImGui::PushStyleColor(ImGuiCol_Border, ui::color_of(message.tone));
    ImGui::Begin(fmt::format("toast {}", index).c_str(), nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor(2);
    ImGui::PopStyleVar(3);
    const ui::ScreenRect card = ui::ScreenRect::at(ImGui::GetWindowPos(), ImGui::GetWindowSize());
    ImGui::PushClipRect(card.min, card.max, false);
    ui::draw_icon({card.min.x + ui::px(22), card.min.y + ui::px(20)}, ui::icon_of(message.tone),
                  ui::color_of(message.tone));
    ui::paragraph(message.text);
    const ImVec2 extent = ImGui::GetCurrentWindow()->DC.CursorMaxPos;
    ImGui::SetCursorScreenPos({card.max.x - ui::px(34), card.min.y + ui::px(7)});
    bool gone = ui::icon_button(ui::Icon::kClose, "Dismiss", "Dismiss (Esc)") || ui::shortcut(GLFW_KEY_ESCAPE);
    ImGui::GetCurrentWindow()->DC.CursorMaxPos = extent;
    ImGui::PopClipRect();
    ImGui::End();
    bottom -= card.height() + ui::px(8);

    if (message.tone == ui::Tone::kInfo || message.tone == ui::Tone::kGood) {
      const double left = toasts_[index].shown_at + kSecondsShown - ui::seconds_now();
      ui::redraw_after(left);
      gone = gone || left <= 0;
    }
    if (gone) toasts_.erase(toasts_.begin() + static_cast<ptrdiff_t>(index));
  }
}

}  // namespace shapescope::gui
