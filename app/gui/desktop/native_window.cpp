#include "app/gui/desktop/native_window.h"

#include <glad/gl.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "app/assets.h"
#include "core/image/image_file.h"
#include "core/support/error.h"
#include "core/support/os/system.h"

namespace shapescope::gui {
namespace {

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

NativeWindow& owner_of(GLFWwindow* handle) { return *static_cast<NativeWindow*>(glfwGetWindowUserPointer(handle)); }

// GLFW gives the pointer's place in the desktop's units.
ImVec2 in_pixels(GLFWwindow* handle, double x, double y) {
  int width = 0;
  glfwGetWindowSize(handle, &width, nullptr);
  const double ratio = owner_of(handle).size().x / std::max(1.0, static_cast<double>(width));
  return {static_cast<float>(x * ratio), static_cast<float>(y * ratio)};
}

// In the middle of the primary one, and with its frame.
void fit_on_monitor(GLFWwindow* handle, int width, int height) {
  std::array<int, 4> area{};
  std::array<int, 4> frame{};
  auto& [x, y, room_across, room_down] = area;
  auto& [left, top, right, bottom] = frame;
  glfwGetMonitorWorkarea(glfwGetPrimaryMonitor(), &x, &y, &room_across, &room_down);
  glfwGetWindowFrameSize(handle, &left, &top, &right, &bottom);
  width = std::min(width, room_across - left - right);
  height = std::min(height, room_down - top - bottom);
  glfwSetWindowMonitor(handle, nullptr, x + (room_across - width + left - right) / 2,
                       y + (room_down - height + top - bottom) / 2, width, height, GLFW_DONT_CARE);
}

void set_icon(GLFWwindow* handle) {
  Image pixels = decode_image(find_embedded(embedded_assets(), "icon/shapescope.png"));
  const GLFWimage icon{pixels.width(), pixels.height(), pixels.row<unsigned char>(0)};
  glfwSetWindowIcon(handle, 1, &icon);
}

bool is_on_wayland() {
#ifdef GLFW_PLATFORM_WAYLAND
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  return false;
#endif
}

// Wayland and macOS measure windows in points, of which a Retina screen has two pixels each.
int in_desktop_units(int pixels) {
  if (!is_on_wayland() && kSystem != System::kMacos) return pixels;
  return static_cast<int>(static_cast<float>(pixels) / NativeWindow::primary_monitor_scale());
}

float in_quarters(float scale) { return std::clamp(std::round(scale * 4) / 4, 1.0F, 3.0F); }

// GLFW names keys by their place on a US keyboard, but Ctrl+Z is wherever the Z is printed.
char letter_on(int key, int scancode) {
  const char* name = key == GLFW_KEY_UNKNOWN ? nullptr : glfwGetKeyName(key, scancode);
  return name != nullptr && name[0] != 0 && name[1] == 0 ? name[0] : '\0';
}

}  // namespace

std::optional<std::string> connect_to_display() {
#ifdef GLFW_PLATFORM_X11
  // Where a desktop offers both, only X11 is sure to give the window its frame.
  if (const char* display = std::getenv("DISPLAY"); kSystem == System::kLinux && display != nullptr && display[0] != 0)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  glfwInitHint(GLFW_COCOA_CHDIR_RESOURCES, GLFW_FALSE);
  if (glfwInit() == GLFW_TRUE) return std::nullopt;
  return last_glfw_error();
}

NativeWindow::NativeWindow(int width, int height, bool shown) {
  width = in_desktop_units(width);
  height = in_desktop_units(height);
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor(); shown && monitor != nullptr) {
    int screen_width = 0;
    int screen_height = 0;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen_width, &screen_height);
    // Wayland gives these in pixels.
    if (screen_width > 0) width = std::min(width, is_on_wayland() ? in_desktop_units(screen_width) : screen_width);
    if (screen_height > 0) height = std::min(height, is_on_wayland() ? in_desktop_units(screen_height) : screen_height);
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_VISIBLE, shown ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, kSystem == System::kWindows && shown ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "shapescope");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "shapescope");
  handle_ = glfwCreateWindow(width, height, "shapescope", nullptr, nullptr);
  if (handle_ == nullptr) fail("cannot open an OpenGL 3.3 window: {}", last_glfw_error());
  // On Windows, that hint keeps the window's apparent size from monitor to monitor, but also scales the first.
  if (kSystem == System::kWindows && shown) fit_on_monitor(handle_, width, height);
  if (shown) glfwSetWindowSizeLimits(handle_, 720, 480, GLFW_DONT_CARE, GLFW_DONT_CARE);
  // Windows takes it from the program's resources, in each size.
  if (kSystem == System::kLinux && !is_on_wayland()) set_icon(handle_);
  glfwMakeContextCurrent(handle_);
  gladLoadGL(glfwGetProcAddress);
  glfwSwapInterval(1);

  ImGui_ImplGlfw_InitForOpenGL(handle_, false);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  install_callbacks();
}

NativeWindow::~NativeWindow() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  glfwTerminate();
}

void NativeWindow::install_callbacks() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetCursorPosCallback(
      handle_, [](GLFWwindow* handle, double x, double y) { owner_of(handle).input().move(in_pixels(handle, x, y)); });
  glfwSetCursorEnterCallback(handle_, [](GLFWwindow* handle, int entered) {
    ui::InputQueue& input = owner_of(handle).input();
    if (entered == GLFW_FALSE && !input.button_held()) input.move(ui::no_pointer());
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* handle, int button, int action, int mods) {
    owner_of(handle).input().button(button, action == GLFW_PRESS, mods);
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    owner_of(handle).input().scroll({static_cast<float>(x), static_cast<float>(y)});
  });
  glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int scancode, int action, int mods) {
    owner_of(handle).add_key({key, scancode, action, letter_on(key, scancode)}, mods);
  });
  glfwSetCharCallback(handle_, [](GLFWwindow* handle, unsigned code) { owner_of(handle).input().character(code); });
  glfwSetDropCallback(handle_, [](GLFWwindow* handle, int count, const char** paths) {
    double x = 0;
    glfwGetCursorPos(handle, &x, nullptr);
    owner_of(handle).add_drop({{paths, paths + count}, in_pixels(handle, x, 0).x});
  });
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* handle) { owner_of(handle).forget_shown_frame(); });
}

float NativeWindow::primary_monitor_scale() {
  float scale = 1;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) glfwGetMonitorContentScale(monitor, &scale, nullptr);
  return in_quarters(scale);
}

float NativeWindow::monitor_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  return in_quarters(scale);
}

bool NativeWindow::take_close_request() {
  const bool asked = glfwWindowShouldClose(handle_) != 0;
  glfwSetWindowShouldClose(handle_, GLFW_FALSE);
  return asked;
}

ImVec2 NativeWindow::size() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(handle_, &width, &height);
  return {static_cast<float>(width), static_cast<float>(height)};
}

void NativeWindow::set_fullscreen(bool fullscreen) {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr || fullscreen == (glfwGetWindowMonitor(handle_) != nullptr)) return;
  auto& [x, y, width, height] = windowed_;
  if (!fullscreen) return glfwSetWindowMonitor(handle_, nullptr, x, y, width, height, GLFW_DONT_CARE);
  glfwGetWindowPos(handle_, &x, &y);
  glfwGetWindowSize(handle_, &width, &height);
  glfwSetWindowAttrib(handle_, GLFW_AUTO_ICONIFY, GLFW_FALSE);
  const GLFWvidmode* mode = glfwGetVideoMode(monitor);
  if (mode != nullptr) glfwSetWindowMonitor(handle_, monitor, 0, 0, mode->width, mode->height, GLFW_DONT_CARE);
}

void NativeWindow::wait(std::optional<double> seconds) {
  seconds ? glfwWaitEventsTimeout(std::max(*seconds, 1e-4)) : glfwWaitEvents();
}

void NativeWindow::begin_platform_frame() { ImGui_ImplGlfw_NewFrame(); }

void NativeWindow::swap_buffers() {
  glfwSwapBuffers(handle_);
  const ImVec2 before = std::exchange(swapped_size_, size());
  if (!is_on_wayland() || (before.x == swapped_size_.x && before.y == swapped_size_.y)) return;
  // There, a buffer takes a new size only with a swap.
  render();
  glfwSwapBuffers(handle_);
}

std::string NativeWindow::screenshot_png() const {
  render();
  Image image(static_cast<int>(size().x), static_cast<int>(size().y), 3, ElementType::kUint8);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, image.width(), image.height(), GL_RGB, GL_UNSIGNED_BYTE, image.data());
  // OpenGL's first row is the lowest.
  for (int top = 0, bottom = image.height() - 1; top < bottom; ++top, --bottom) {
    std::swap_ranges(image.row<char>(top), image.row<char>(top + 1), image.row<char>(bottom));
  }
  return encode_png(image);
}

}  // namespace shapescope::gui
