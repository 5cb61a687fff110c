#include "app/gui/shapes/panels/parts.h"

namespace shapescope::gui::shapes {
namespace {

void draw_layout_choice(const DocumentContext& context) {
  std::vector<ui::Choice> choices{{"None", "Show no stored shapes"}};
  int chosen = 0;
  for (const Layout& layout : all_layouts()) {
    if (&layout == context.document.layout) chosen = static_cast<int>(choices.size());
    choices.push_back({std::string(layout.name), std::string(layout.summary)});
  }
  if (ui::dropdown("Layout", choices, chosen,
                   "Show each tensor's stored shape in this layout, and the share lost to padding, in the table and "
                   "the inspector")) {
    context.commands.emplace_back(ChooseLayout{chosen == 0 ? nullptr : &all_layouts()[chosen - 1]});
  }
}

}  // namespace

void draw_options(const DocumentContext& context) {
  if (!ui::section("Options")) return;
  ui::row_name("Layout", ui::px(62));
  draw_layout_choice(context);
  if (Bindings bindings = context.document.scenario.bindings;
      ui::checkbox("Ignore stored shapes", bindings.ignore_declared,
                   "Use no shape that the file stores for an intermediate or an output")) {
    context.set_scenario(std::move(bindings));
  }
}

}  // namespace shapescope::gui::shapes
