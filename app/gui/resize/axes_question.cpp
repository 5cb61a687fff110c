#include <fmt/format.h>

#include <array>
#include <utility>

#include "app/gui/resize/panels.h"
#include "app/gui/ui/ui.h"

namespace shapescope::gui::resizing {

void draw_axes_question(PanelContext& context) {
  const AxesQuestion* question = context.bench.question();
  if (question == nullptr) return;
  const ui::Dialog dialog("Which axis holds the channels?", {480, 172});
  ui::paragraph(fmt::format("{} has the shape ({}), which can be read in two ways.", question->name,
                            fmt::join(question->shape, ", ")));
  std::optional<ChannelOrder> answer;
  for (const auto& [order, name] :
       {std::pair(ChannelOrder::kFirst, "C,H,W"), std::pair(ChannelOrder::kLast, "H,W,C")}) {
    const char* tip = order == ChannelOrder::kFirst ? "Channels first, as in PyTorch and ONNX"
                                                    : "Channels last, as in NumPy, OpenCV and TensorFlow";
    if (ui::button(name, tip, {.width = ui::px(90)})) answer = order;
    ImGui::SameLine();
    ui::label(meaning_of_shape(question->shape, order));
  }
  if (!answer && !dialog.dismissed()) return;
  ui::Dialog::close();
  context.ask([answer](Workbench& bench) { bench.answer(answer); });
}

}  // namespace shapescope::gui::resizing
