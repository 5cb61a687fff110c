#pragma once

#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <string_view>

#include "core/support/os/descriptor.h"

// What the files of this folder share. They are compiled apart from all others, which its macros would break.
namespace shapescope {

std::wstring to_utf16(std::string_view text);
std::string from_utf16(std::wstring_view text);

// In the form that is not limited to 260 characters.
std::wstring windows_path(const std::string& path);

inline HANDLE handle_of(const Descriptor& descriptor) { return LongToHandle(descriptor.get()); }
// Takes over what a call returned, and sets errno if that failed.
Descriptor owned_handle(HANDLE handle);

// Sets errno from GetLastError(), and returns false.
bool note_windows_error();

std::string program_path();

}  // namespace shapescope
