#include "app/gui/shell/entry_point_picker.h"

#include "app/gui/ui/ui.h"
#include "core/support/text.h"

namespace shapescope::gui {

void draw_entry_point_picker(Host& host, const Source& source, const Model& model) {
  const EntryPoints& offered = model.entry_points;
  if (!offered.offers_choice()) return;
  const std::string_view title = offered.kind == EntryPoints::Kind::kSignature ? "Signature" : "Function";
  std::vector<ui::Choice> choices;
  choices.reserve(offered.all.size());
  for (const EntryPoint& each : offered.all) choices.push_back({printable(each.name), printable(ports_text(each))});
  ui::heading(title);
  auto chosen = static_cast<int>(offered.chosen);
  const std::string tip = fmt::format("The file has {}. Another opens beside this one.",
                                      counted(std::ssize(offered.all), name_of(offered.kind)));
  if (!ui::dropdown(title, choices, chosen, tip)) return;
  Source other = source;
  other.entry_point = chosen == 0 ? "" : offered.all[chosen].name;
  host.send(OpenModel{std::move(other)});
}

}  // namespace shapescope::gui
