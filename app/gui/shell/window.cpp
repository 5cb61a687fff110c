#include "app/gui/shell/window.h"

#include <glad/gl.h>
#include <imgui_impl_opengl3.h>

#include <string_view>
#include <utility>

#include "app/gui/ui/compat.h"
#include "app/gui/ui/texture.h"
#include "app/gui/ui/theme.h"

namespace shapescope::gui {
namespace {

template <typename T>
void mix_into(size_t& hash, const T* values, int count) {
  const std::string_view bytes(reinterpret_cast<const char*>(values), sizeof(T) * count);
  hash = hash * 31 + std::hash<std::string_view>{}(bytes);
}

size_t hash_of(const ImDrawData& data) {
  size_t hash = ui::Texture::uploads();
  mix_into(hash, &data.DisplaySize, 1);
  for (int index = 0; index < data.CmdListsCount; ++index) {
    const ImDrawList& list = *data.CmdLists[index];
    mix_into(hash, list.VtxBuffer.Data, list.VtxBuffer.Size);
    mix_into(hash, list.CmdBuffer.Data, list.CmdBuffer.Size);
  }
  return hash;
}

}  // namespace

AppWindow::AppWindow() {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;
  // A Mac's keys arrive as a PC's.
  io.ConfigMacOSXBehaviors = false;
}

AppWindow::~AppWindow() { ImGui::DestroyContext(); }

void AppWindow::add_key(const ui::KeyEvent& event, int mods) {
  if (event.key == GLFW_KEY_PAUSE && event.action == GLFW_RELEASE) ++pauses_seen_;
  input_.key(event, mods, ImGui::GetIO().WantTextInput);
}

std::optional<AppWindow::Drop> AppWindow::take_drop() { return std::exchange(drop_, {}); }

void AppWindow::begin_frame() {
  ImGui_ImplOpenGL3_NewFrame();
  begin_platform_frame();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = size();
  io.DisplayFramebufferScale = {1, 1};
  const ui::FrameInput input = input_.take();
  // The focus is ours to move.
  ui::FrameInput for_imgui = input;
  if (input.key && input.key->key == GLFW_KEY_TAB) for_imgui.key.reset();
  ui::compat::feed_input(for_imgui);
  ImGui::NewFrame();
  ui::begin_frame(input);
}

bool AppWindow::end_frame() {
  ImGui::Render();
  const size_t before = std::exchange(frame_hash_, hash_of(*ImGui::GetDrawData()));
  return frame_hash_ != before;
}

void AppWindow::render() {
  // Clearing is much cheaper than a background rectangle where OpenGL runs in software.
  const ImVec4 canvas = ImGui::ColorConvertU32ToFloat4(ui::colors().canvas);
  glClearColor(canvas.x, canvas.y, canvas.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void AppWindow::present() {
  if (shown_hash_ == frame_hash_) return;
  render();
  swap_buffers();
  shown_hash_ = frame_hash_;
}

}  // namespace shapescope::gui
