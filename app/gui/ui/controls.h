#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/gui/ui/text.h"

// Each control takes a name, which is its identity in the panel and what tests find it by, and a tooltip. Those that
// take a value return true when they change it. Widths are in pixels; kFill takes the rest of the line.
namespace shapescope::gui::ui {

inline constexpr float kFill = -1;
float resolved_width(float width);

// Tells apart controls of one name, as in the rows of a list.
class ScopedId {
 public:
  explicit ScopedId(std::string_view name) { ImGui::PushID(name.data(), name.data() + name.size()); }
  explicit ScopedId(int64_t index) { ImGui::PushID(static_cast<int>(index)); }
  ScopedId(const ScopedId&) = delete;
  ScopedId& operator=(const ScopedId&) = delete;
  ~ScopedId() { ImGui::PopID(); }
};

class Disabled {
 public:
  explicit Disabled(bool disabled) { ImGui::BeginDisabled(disabled); }
  Disabled(const Disabled&) = delete;
  Disabled& operator=(const Disabled&) = delete;
  ~Disabled() { ImGui::EndDisabled(); }
};

// An invisible button, for controls that draw themselves.
bool hit_area(std::string_view name, ImVec2 size, std::string_view tip = {});

// Continues the line if an item this wide fits on it.
void same_line_if_fits(float width);
// Continues the line so that items this wide end at its right edge.
void same_line_right(float width);
// Starts the line so that items this wide lie in the middle of the panel.
void center_next(float width);

// Starts a line with a name, and leaves the cursor `width` from its start, where the control goes.
void row_name(std::string_view name, float width);

enum class Emphasis { kNormal, kPrimary, kQuiet };

struct ButtonStyle {
  Icon icon = Icon::kNone;
  Emphasis emphasis = Emphasis::kNormal;
  float width = 0;  // 0 fits the label
};
float button_width(std::string_view name, Icon icon = Icon::kNone);
bool button(std::string_view name, std::string_view tip, const ButtonStyle& style = {});
// Square, and tinted while `on`.
bool icon_button(Icon icon, std::string_view name, std::string_view tip, bool on = false);
// Text in the accent colour.
bool link(std::string_view name, std::string_view tip);
bool checkbox(std::string_view name, bool& value, std::string_view tip);
// A heading that folds. Returns whether it is open.
bool section(std::string_view title, bool open_at_first = true);

struct Choice {
  std::string name;
  std::string tip;
  Icon icon = Icon::kNone;
};
float segmented_width(std::span<const Choice> choices);
// Tests find a segment by its own name. With a width, the segments share it.
bool segmented(std::string_view name, std::span<const Choice> choices, int& chosen, float width = 0);
bool dropdown(std::string_view name, std::span<const Choice> choices, int& chosen, std::string_view tip,
              float width = kFill);

struct SliderStyle {
  float width = kFill;
  bool logarithmic = false;
  // Values to mark under the track. A drag that passes close to one snaps to it.
  std::span<const int64_t> marks;
  bool unset = false;  // there is no value yet, so the handle is left out and any press is a change
};
// Shows no number: put a field beside it.
bool slider(std::string_view name, int64_t& value, int64_t least, int64_t greatest, std::string_view tip,
            const SliderStyle& style = {});

// Stays the same for as long as one control is in use, as during a drag. Call it once a frame, after the controls.
int gesture();

// A turning arc, as wide as it is tall.
void spinner();

}  // namespace shapescope::gui::ui
