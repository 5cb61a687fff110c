#include <algorithm>

#include "app/gui/shapes/panels/parts.h"
#include "app/gui/shapes/sizes.h"
#include "core/formats/dl4j/input_type.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

// An empty `type` leaves it to the file.
void state_input_type(const Context& context, ValueId input, std::string type) {
  const Model& model = context.document.model();
  const std::string prefix = model.values[input].name + "=";
  Scenario scenario = context.document.scenario;
  scenario.bindings = with_shape(scenario.bindings, model, input, std::nullopt);
  std::erase_if(scenario.input_types, [&](const std::string& stated) {
    return stated.starts_with(prefix) || stated.find('=') == std::string::npos;
  });
  std::erase(type, ' ');
  if (!type.empty()) scenario.input_types.push_back(prefix + type);
  context.commands.emplace_back(Suppose{std::move(scenario)});
}

}  // namespace

void draw_input_type(const Context& context, ValueId input) {
  // The reader notes the type as "CNN(28, 28, 1)".
  const std::string& note = context.document.model().values[input].note;
  const size_t open = note.find('(');
  const std::string sizes = open == std::string::npos ? "" : note.substr(open + 1, note.find(')') - open - 1);
  const std::span<const dl4j::InputKindNames> kinds = dl4j::input_kinds();
  std::vector<ui::Choice> choices;
  int current = -1;
  for (const dl4j::InputKindNames& kind : kinds) {
    if (note.substr(0, open) == kind.label) current = static_cast<int>(choices.size());
    choices.push_back({std::string(kind.label), fmt::format("Its sizes: {}", kind.size_names)});
  }
  choices.push_back({"As the file suggests", "The type that the first layers imply"});

  if (int chosen = current;
      ui::dropdown("Input type", choices, chosen,
                   "DL4J does not store the input type. State another, and the preprocessors follow.", ui::px(104))) {
    if (chosen == std::ssize(kinds)) return state_input_type(context, input, "");
    const dl4j::InputKindNames& kind = kinds[chosen];
    const std::vector<std::string_view> numbers = split(sizes, ',');
    const bool fits =
        numbers.size() == split(kind.example, ',').size() &&
        std::ranges::all_of(numbers, [](std::string_view text) { return parse_integer(text).has_value(); });
    state_input_type(context, input, fmt::format("{}:{}", kind.name, fits ? sizes : std::string(kind.example)));
  }
  if (current < 0) return;
  const dl4j::InputKindNames& kind = kinds[current];
  ImGui::SameLine();
  ui::checked_field("Type sizes", printable(sizes), fmt::format("Type the {}, then press Enter", kind.size_names), {},
                    [&](const std::string& text, bool entered) {
                      if (entered && text != sizes)
                        state_input_type(context, input, fmt::format("{}:{}", kind.name, text));
                    });
}

}  // namespace shapescope::gui::shapes
