#include "app/gui/ui/compat.h"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#if IMGUI_VERSION_NUM < 19200
#include <imgui_freetype.h>
#endif

namespace shapescope::gui::ui::compat {

void clear_fonts() { ImGui::GetIO().Fonts->Clear(); }

ImFont* add_font(std::string_view bytes, float pixels, const ImWchar* ranges) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                                    pixels, &config, ranges);
}

void merge_font(std::string_view bytes, float pixels, const ImWchar* ranges) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.MergeMode = true;
  // Before 1.92, ImGui copies the bytes unless it owns them, and these are many megabytes.
  config.FontDataOwnedByAtlas = IMGUI_VERSION_NUM < 19200;
  atlas.AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()), pixels, &config, ranges);
#if IMGUI_VERSION_NUM < 19200
  atlas.ConfigData.back().FontDataOwnedByAtlas = false;
#endif
}

#if IMGUI_VERSION_NUM >= 19200

// Glyphs are drawn and uploaded as they are first used.
void upload_fonts() { ImGui::GetStyle().FontSizeBase = ImGui::GetIO().Fonts->Fonts[0]->LegacySize; }

void feed_input(const FrameInput& input) {
  ImGuiIO& io = ImGui::GetIO();
  io.ConfigInputTrickleEventQueue = false;
  if (input.key)
    ImGui_ImplGlfw_KeyCallback(glfwGetCurrentContext(), input.key->key, input.key->scancode, input.key->action,
                               input.mods);
  io.AddKeyEvent(ImGuiMod_Ctrl, (input.mods & GLFW_MOD_CONTROL) != 0);
  io.AddKeyEvent(ImGuiMod_Shift, (input.mods & GLFW_MOD_SHIFT) != 0);
  io.AddKeyEvent(ImGuiMod_Alt, (input.mods & GLFW_MOD_ALT) != 0);
  io.AddMousePosEvent(input.pointer.x, input.pointer.y);
  for (int button = 0; button < kMouseButtons; ++button) io.AddMouseButtonEvent(button, input.buttons.at(button));
  io.AddMouseWheelEvent(input.wheel.x, input.wheel.y);
  for (const unsigned character : input.characters) io.AddInputCharacter(character);
}

void begin_nearest_sampling(ImDrawList& list) {
  list.AddCallback(ImGui::GetPlatformIO().DrawCallback_SetSamplerNearest, nullptr);
}

void end_nearest_sampling(ImDrawList& list) {
  list.AddCallback(ImGui::GetPlatformIO().DrawCallback_SetSamplerLinear, nullptr);
}

void begin_padded_child(ImGuiID id, ImVec2 size, ImGuiWindowFlags flags) {
  ImGui::BeginChild(id, size, ImGuiChildFlags_AlwaysUseWindowPadding, flags);
}

#else

void upload_fonts() {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
  atlas.FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
  atlas.Flags |= ImFontAtlasFlags_NoPowerOfTwoHeight;
  // This builds the atlas too.
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
  ImGui_ImplOpenGL3_CreateDeviceObjects();
}

void feed_input(const FrameInput& input) {
  ImGuiIO& io = ImGui::GetIO();
  if (input.key && input.key->key != GLFW_KEY_UNKNOWN) io.KeysDown[input.key->key] = input.key->action != GLFW_RELEASE;
  io.KeyCtrl = (input.mods & GLFW_MOD_CONTROL) != 0;
  io.KeyShift = (input.mods & GLFW_MOD_SHIFT) != 0;
  io.KeyAlt = (input.mods & GLFW_MOD_ALT) != 0;
  io.MousePos = input.pointer;
  for (int button = 0; button < kMouseButtons; ++button) io.MouseDown[button] = input.buttons.at(button);
  io.MouseWheelH = input.wheel.x;
  io.MouseWheel = input.wheel.y;
  for (const unsigned character : input.characters) io.AddInputCharacter(character);
}

// The texture's own filter is used.
void begin_nearest_sampling(ImDrawList& /*list*/) {}
void end_nearest_sampling(ImDrawList& /*list*/) {}

void begin_padded_child(ImGuiID id, ImVec2 size, ImGuiWindowFlags flags) {
  ImGui::BeginChild(id, size, false, flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
}

#endif

}  // namespace shapescope::gui::ui::compat
