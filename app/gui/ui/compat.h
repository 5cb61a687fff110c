#pragma once

#include <imgui.h>

#include <string_view>

#include "app/gui/ui/input_queue.h"

// Everything that differs between Dear ImGui 1.86 and 1.92.
namespace shapescope::gui::ui::compat {

void clear_fonts();
// The bytes and the ranges must outlive the font. `pixels` is the height of a line.
ImFont* add_font(std::string_view bytes, float pixels, const ImWchar* ranges);
// Gives the font that was added last the letters that it lacks.
void merge_font(std::string_view bytes, float pixels, const ImWchar* ranges);
void upload_fonts();

// Call after the backend's NewFrame: replaces what it polled with the input meant for this frame.
void feed_input(const FrameInput& input);

// Bracket the drawing of a texture whose pixels must stay square.
void begin_nearest_sampling(ImDrawList& list);
void end_nearest_sampling(ImDrawList& list);

// A child window with padding and no border. End it with ImGui::EndChild().
void begin_padded_child(ImGuiID id, ImVec2 size, ImGuiWindowFlags flags);

}  // namespace shapescope::gui::ui::compat
