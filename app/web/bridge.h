#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// What bridge.js does for the window's thread.
extern "C" {

// Keeps the thread alive after main(), and tells the page that it may call events.h.
void bridge_connect();
// Returns false if there is no WebGL 2.
bool bridge_make_canvas();
void bridge_resize_canvas(int width, int height);
void bridge_show_frame();
void bridge_post(const char* subject, const char* bytes, size_t size);
// Waits for the page to read the clipboard, which then is the text.
void bridge_read_clipboard();
size_t bridge_text_size();
void bridge_copy_text(char* into);
// From any thread.
void bridge_wake();

// Emscripten's own.
void* emscripten_GetProcAddress(const char* name);
}

namespace shapescope::web {

// page/main.js lists the subjects.
inline void tell_page(const char* subject, std::string_view bytes) { bridge_post(subject, bytes.data(), bytes.size()); }

inline std::string page_text() {
  std::string text(bridge_text_size(), '\0');
  bridge_copy_text(text.data());
  return text;
}

}  // namespace shapescope::web
