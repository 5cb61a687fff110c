#include "app/web/page_window.h"

#include <glad/gl.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "app/gui/shell/settings.h"
#include "app/web/bridge.h"
#include "core/support/error.h"

namespace shapescope::web {
namespace {

void name_keys_for_imgui([[maybe_unused]] ImGuiIO& io) {
#if IMGUI_VERSION_NUM < 19200
  // In the order of ImGuiKey_.
  constexpr std::array<int, ImGuiKey_COUNT> kKeys{
      GLFW_KEY_TAB,       GLFW_KEY_LEFT,  GLFW_KEY_RIGHT,  GLFW_KEY_UP,       GLFW_KEY_DOWN,   GLFW_KEY_PAGE_UP,
      GLFW_KEY_PAGE_DOWN, GLFW_KEY_HOME,  GLFW_KEY_END,    GLFW_KEY_INSERT,   GLFW_KEY_DELETE, GLFW_KEY_BACKSPACE,
      GLFW_KEY_SPACE,     GLFW_KEY_ENTER, GLFW_KEY_ESCAPE, GLFW_KEY_KP_ENTER, GLFW_KEY_A,      GLFW_KEY_C,
      GLFW_KEY_V,         GLFW_KEY_X,     GLFW_KEY_Y,      GLFW_KEY_Z};
  std::copy(kKeys.begin(), kKeys.end(), io.KeyMap);
#endif
}

// As CSS names it.
const char* cursor_name(ImGuiMouseCursor cursor) {
  switch (cursor) {
    case ImGuiMouseCursor_TextInput:
      return "text";
    case ImGuiMouseCursor_ResizeAll:
      return "move";
    case ImGuiMouseCursor_ResizeNS:
      return "ns-resize";
    case ImGuiMouseCursor_ResizeEW:
      return "ew-resize";
    case ImGuiMouseCursor_Hand:
      return "pointer";
    default:
      return "default";
  }
}

}  // namespace

PageWindow::PageWindow() {
  if (!bridge_make_canvas()) fail("no WebGL 2");
  gladLoadGL([](const char* name) { return reinterpret_cast<GLADapiproc>(emscripten_GetProcAddress(name)); });
  ImGui_ImplOpenGL3_Init("#version 300 es");
  ImGuiIO& io = ImGui::GetIO();
  name_keys_for_imgui(io);
  io.ClipboardUserData = this;
  io.GetClipboardTextFn = [](void* window) { return static_cast<PageWindow*>(window)->clipboard_text(); };
  io.SetClipboardTextFn = [](void* /*window*/, const char* text) { tell_page("copy", text); };
}

void PageWindow::set_fullscreen(bool fullscreen) {
  if (std::exchange(fullscreen_, fullscreen) != fullscreen) tell_page("present", fullscreen ? "yes" : "");
}

void PageWindow::resize(ImVec2 size, float ratio) {
  // A phone gets all of the desktop's narrowest window.
  constexpr float kLeastWidth = 720;
  size_ = {std::max(size.x, 1.0F), std::max(size.y, 1.0F)};
  const float quarters = std::min(std::round(4 * ratio), std::floor(4 * size_.x / kLeastWidth));
  scale_ = std::clamp(quarters / 4, gui::kLeastScale, gui::kGreatestScale);
  bridge_resize_canvas(static_cast<int>(size_.x), static_cast<int>(size_.y));
  forget_shown_frame();
}

void PageWindow::move(ImVec2 pointer) {
  if (ImGuiWindow* window = swiped_window_ != 0 ? ImGui::FindWindowByID(swiped_window_) : nullptr) {
    ImGui::SetScrollX(window, scroll_under_finger_.x - pointer.x);
    ImGui::SetScrollY(window, scroll_under_finger_.y - pointer.y);
    return;
  }
  input().move(pointer_ = pointer);
}

void PageWindow::begin_swipe(ImVec2 direction) {
  const bool is_sideways = std::abs(direction.x) > std::abs(direction.y);
  const ImGuiWindow* window = ImGui::GetCurrentContext()->HoveredWindow;
  for (; window != nullptr && (window->Flags & ImGuiWindowFlags_NoScrollWithMouse) == 0;
       window = window->ParentWindow) {
    if ((is_sideways ? window->ScrollMax.x : window->ScrollMax.y) <= 0) continue;
    swiped_window_ = window->ID;
    scroll_under_finger_ = {window->Scroll.x + pointer_.x, window->Scroll.y + pointer_.y};
    return input().move(gui::ui::no_pointer());
  }
  input().button(ImGuiMouseButton_Left, true, 0);
}

void PageWindow::end_swipe() {
  if (std::exchange(swiped_window_, 0) == 0) input().button(ImGuiMouseButton_Left, false, 0);
}

void PageWindow::paste(std::string text) {
  clipboard_ = std::move(text);
  is_pasted_ = true;
  add_key({.key = GLFW_KEY_V, .action = GLFW_PRESS}, GLFW_MOD_CONTROL);
  add_key({.key = GLFW_KEY_V, .action = GLFW_RELEASE}, 0);
}

const char* PageWindow::clipboard_text() {
  if (!is_pasted_) {
    bridge_read_clipboard();
    clipboard_ = page_text();
  }
  return clipboard_.c_str();
}

void PageWindow::report(bool has_unsaved_work) {
  is_pasted_ = false;
  const std::string state =
      fmt::format(R"({{"cursor": "{}", "typing": {}, "unsaved": {}}})", cursor_name(ImGui::GetMouseCursor()),
                  ImGui::GetIO().WantTextInput, has_unsaved_work);
  if (std::exchange(reported_, state) != state) tell_page("state", state);
}

void PageWindow::begin_platform_frame() {
  const double now = gui::ui::seconds_now();
  const double before = std::exchange(last_frame_at_, now);
  // A browser's clock is coarse, and ImGui needs time to pass.
  ImGui::GetIO().DeltaTime = before == 0 ? 1.0F / 60 : std::max(static_cast<float>(now - before), 1e-5F);
}

void PageWindow::swap_buffers() { bridge_show_frame(); }

}  // namespace shapescope::web
