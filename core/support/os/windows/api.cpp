#include "core/support/os/windows/api.h"

#include <cerrno>
#include <system_error>

namespace shapescope {

std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string from_utf16(std::wstring_view text) {
  std::string narrow(3 * text.size(), '\0');
  const auto size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), 3 * size, nullptr, nullptr));
  return narrow;
}

std::wstring windows_path(const std::string& path) {
  std::wstring wide = to_utf16(path);
  std::wstring whole(GetFullPathNameW(wide.c_str(), 0, nullptr, nullptr), L'\0');
  whole.resize(GetFullPathNameW(wide.c_str(), whole.size(), whole.data(), nullptr));
  if (whole.size() < MAX_PATH || whole.starts_with(LR"(\\?\)")) return wide;
  return whole.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + whole.substr(1) : LR"(\\?\)" + whole;
}

Descriptor owned_handle(HANDLE handle) {
  if (handle != nullptr && handle != INVALID_HANDLE_VALUE) return Descriptor(HandleToLong(handle));
  note_windows_error();
  return Descriptor(-1);
}

bool note_windows_error() {
  const DWORD error = GetLastError();
  const std::error_condition known = std::system_category().default_error_condition(static_cast<int>(error));
  errno = known.category() == std::generic_category() ? known.value() : EIO;
  return false;
}

std::string program_path() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return from_utf16(path);
}

}  // namespace shapescope
