#include <algorithm>
#include <array>

#include "app/gui/shapes/panels/parts.h"
#include "app/gui/shapes/sizes.h"
#include "core/support/text.h"

namespace shapescope::gui::shapes {
namespace {

struct InputKind {
  const char* name;
  const char* sizes;
  const char* example;
};

constexpr std::array kInputKinds{
    InputKind{"FF", "features", "784"},
    InputKind{"RNN", "features, and time steps if they are fixed", "64"},
    InputKind{"CNN", "height, width, channels", "28, 28, 1"},
    InputKind{"CNNFlat", "height, width, channels of the image in each row", "28, 28, 1"},
    InputKind{"CNN3D", "depth, height, width, channels", "16, 28, 28, 1"},
};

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
  std::vector<ui::Choice> choices;
  int current = -1;
  for (const InputKind& kind : kInputKinds) {
    if (note.substr(0, open) == kind.name) current = static_cast<int>(choices.size());
    choices.push_back({kind.name, fmt::format("Its sizes: {}", kind.sizes)});
  }
  choices.push_back({"As the file suggests", "The type that the first layers imply"});

  if (int chosen = current;
      ui::dropdown("Input type", choices, chosen,
                   "DL4J does not store the input type. State another, and the preprocessors follow.", ui::px(104))) {
    if (chosen == std::ssize(kInputKinds)) return state_input_type(context, input, "");
    const InputKind& kind = kInputKinds.at(chosen);
    const std::vector<std::string_view> numbers = split(sizes, ',');
    const bool fits =
        numbers.size() == split(kind.example, ',').size() &&
        std::ranges::all_of(numbers, [](std::string_view text) { return parse_integer(text).has_value(); });
    state_input_type(context, input, fmt::format("{}:{}", lower_case(kind.name), fits ? sizes : kind.example));
  }
  if (current < 0) return;
  const InputKind& kind = kInputKinds.at(current);
  ImGui::SameLine();
  ui::checked_field("Type sizes", printable(sizes), fmt::format("Type the {}, then press Enter", kind.sizes), {},
                    [&](const std::string& text, bool entered) {
                      if (entered && text != sizes)
                        state_input_type(context, input, fmt::format("{}:{}", lower_case(kind.name), text));
                    });
}

}  // namespace shapescope::gui::shapes
